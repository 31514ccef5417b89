import { join } from "node:path";
import AxeBuilder from "@axe-core/playwright";
import { test as base, expect, type Page } from "@playwright/test";
import { createClient } from "@/sdk/src/index";
import { startOutside } from "@/test/engine/support/outside";
import { startWorker, type TestWorker } from "@/test/engine/support/worker";
import { startServer } from "@/test/support/server";
import { cookieOf, createDatabaseWithAdmin, postSignIn } from "@/test/support/sign-in";

export const card = "4242-secret-card";

/** While a run has the label `disk: full`, the database refuses its second checkpoint. */
const fullDisk = [
  `create function refuse() returns trigger language plpgsql as $$ begin
     if new.number = 2 and exists (select from runs where id = new.run_id and labels ->> 'disk' = 'full')
     then raise exception 'No space left on device'; end if;
     return new;
   end $$`,
  "create trigger refuse before insert on checkpoints for each row execute function refuse()",
];

async function startStage() {
  const database = await createDatabaseWithAdmin();
  for (const statement of fullDisk) await database.sql(statement);
  const server = await startServer({ dashboard: true, database });
  const outside = await startOutside();
  const client = createClient({ url: server.url, token: server.token });
  const cookie = cookieOf(await postSignIn(server.url));
  const workers: TestWorker[] = [];

  async function addWorker(name: string, env = {}) {
    const settings = { PAUSEPOINT_URL: server.url, PAUSEPOINT_TOKEN: server.token, OUTSIDE_URL: outside.url };
    const worker = await startWorker(
      { ...settings, WORKER_NAME: name, ...env },
      join(import.meta.dirname, "worker.ts"),
    );
    workers.push(worker);
    return worker;
  }

  const worker = await addWorker("worker-a");
  async function stop() {
    for (const each of workers) await each.kill();
    outside.close();
    await server.stop();
  }
  const startPayer = async (orders: string[], { memo = "", labels = {} } = {}) =>
    (await client.start("payer", { orders, card, memo }, { labels })).id;
  /** How often each order's payment reached the outside world. */
  const payments = (...orders: string[]) => orders.map((order) => outside.count(`pay-${order}`));
  return { server, outside, payments, client, cookie, worker, addWorker, startPayer, stop };
}

/** One server, outside world and worker for all these tests. Each page is signed in, and fails its test if it throws. */
export const test = base.extend<object, { stage: Awaited<ReturnType<typeof startStage>> }>({
  stage: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
    async ({}, use) => {
      const stage = await startStage();
      await use(stage);
      await stage.stop();
    },
    { scope: "worker" },
  ],
  baseURL: ({ stage }, use) => use(stage.server.url),
  async page({ page, stage: { cookie, server } }, use) {
    const pairs = cookie.split("; ").map((pair) => pair.split(/=(.*)/));
    await page.context().addCookies(pairs.map(([name, value]) => ({ name, value, url: server.url })));
    const errors: Error[] = [];
    page.on("pageerror", (error) => errors.push(error));
    await use(page);
    expect(errors).toEqual([]);
  },
});

export const region = (page: Page, name: string) => page.getByRole("region", { name, exact: true });
export const press = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).last().click();
export const stateOf = (page: Page) => region(page, "State").getByRole("heading");

/** Resolves once the page's scripts have drawn the timeline. */
export async function openRun(page: Page, runId: string) {
  await page.goto(`/runs/${runId}`);
  await expect(page.getByRole("toolbar", { name: "Marks" })).toBeVisible();
}

export async function resume(page: Page) {
  await press(page, "Resume");
  await press(page, "Resume 1 run");
}

/** Light on a desk, then dark on a phone. */
export async function expectAccessible(page: Page) {
  for (const [colorScheme, width] of [
    ["dark", 375],
    ["light", 1280],
  ] as const) {
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    await page.setViewportSize({ width, height: 800 });
    const { violations } = await new AxeBuilder({ page }).analyze();
    expect(violations.map(({ id, nodes }) => `${id}: ${nodes.map(({ html }) => html).join("\n")}`)).toEqual([]);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(width);
    if (process.env.SHOTS)
      await page.screenshot({
        path: `${process.env.SHOTS}/${test.info().title.slice(0, 20).replace(/\W/g, "_")}-${test.info().attachments.push({ name: "x", contentType: "text/plain" })}.png`,
        fullPage: true,
      });
  }
}
