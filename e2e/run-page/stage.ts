import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import AxeBuilder from "@axe-core/playwright";
import { test as base, expect, type Page } from "@playwright/test";
import { createClient } from "@/sdk/src/index";
import { endProcess, spawnNode } from "@/server/child-process";
import { startServer } from "@/test/support/server";
import { cookieOf, createDatabaseWithAdmin, postSignIn } from "@/test/support/sign-in";
import { startReceiver } from "./receiver";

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
  const receiver = await startReceiver();
  const client = createClient({ url: server.url, token: server.token });
  const cookie = cookieOf(await postSignIn(server.url));
  const workers = new Set<ChildProcess>();

  async function startWorker(name: string, env = {}) {
    const child = spawnNode(["--import", "tsx", fileURLToPath(new URL("worker.ts", import.meta.url))], {
      PAUSEPOINT_URL: server.url,
      PAUSEPOINT_TOKEN: server.token,
      RECEIVER_URL: receiver.url,
      WORKER_NAME: name,
      ...env,
    });
    child.stderr?.pipe(process.stderr);
    workers.add(child);
    await once(child, "message");
    return {
      child,
      async stop() {
        child.send("stop");
        await once(child, "exit");
      },
    };
  }

  const worker = await startWorker("worker-a");
  async function stop() {
    for (const child of workers) await endProcess(child, "SIGKILL");
    receiver.close();
    await server.stop();
  }
  const startPayer = async (orders: string[], { memo = "", labels = {} } = {}) =>
    (await client.start("payer", { orders, card, memo }, { labels })).id;
  return { server, receiver, client, cookie, worker, startWorker, startPayer, stop };
}

/** One server, receiver and worker for all these tests. Each page is signed in, and fails its test if it throws. */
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
  await page.getByRole("main").getByRole("button", { name: "Resume", exact: true }).click();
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
