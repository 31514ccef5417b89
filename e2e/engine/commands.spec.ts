import type { Page, Route } from "@playwright/test";
import { startDatabaseProxy } from "@/test/support/database-proxy";
import { startServer } from "@/test/support/server";
import { cookieOf, createDatabaseWithAdmin, postSignIn } from "@/test/support/sign-in";
import { bareTest, expect, expectAccessible, open, press, region, type Stage, signIn, toasts } from "../support";
import { isAction, makeActionsStale, test } from "../support/shipping";

const inbox = (page: Page) => region(page, "Inbox");

async function openRunAndType(page: Page, runId: string, text: string) {
  await open(page, `/runs/${runId}`);
  await inbox(page).getByRole("textbox", { name: "Message" }).fill(text);
}

const messagesOf = async ({ api }: Stage, runId: string) =>
  (await api.get(`/runs/${runId}/messages`)).items.map(({ body }) => body);

/** Hands the page's next server action to `handle`, and lets the later ones through. */
async function interceptNextAction(page: Page, handle: (route: Route) => unknown) {
  let isTaken = false;
  await page.route(/./, (route) => {
    if (isTaken || !isAction(route.request())) return route.fallback();
    isTaken = true;
    return handle(route);
  });
}

test("a double press sends once, and so does a retry after a lost answer", async ({ page, stage, dock }) => {
  const run = await dock.planning("repeated");
  await openRunAndType(page, run.id, "doubled");
  await inbox(page)
    .locator("form")
    .evaluate((form: HTMLFormElement) => {
      form.requestSubmit();
      form.requestSubmit();
    });
  await expect(inbox(page).getByRole("textbox")).toHaveValue("");

  await interceptNextAction(page, async (route) => {
    await route.fetch();
    await route.abort();
  });
  await inbox(page).getByRole("textbox").fill("retried");
  await press(page, "Send");
  await expect(inbox(page).getByRole("alert")).toContainText("The command may not have arrived");
  await press(page, "Send");
  await expect(inbox(page).getByRole("textbox")).toHaveValue("");

  // The same text, sent again on purpose, is a new command.
  await inbox(page).getByRole("textbox").fill("retried");
  await press(page, "Send");
  await expect(inbox(page).getByRole("textbox")).toHaveValue("");
  expect((await messagesOf(stage, run.id)).sort()).toEqual(["doubled", "retried", "retried"]);
});

test("an action that hangs times out, and does not hold up the retry", async ({ page, stage, dock }) => {
  const run = await dock.planning("hung");
  await page.clock.install();
  await openRunAndType(page, run.id, "once");
  const hanging: Route[] = [];
  await interceptNextAction(page, (route) => hanging.push(route));
  await press(page, "Send");
  await expect.poll(() => hanging.length).toBe(1);
  await page.clock.fastForward(20_000);
  await expect(inbox(page).getByRole("alert")).toContainText("The server did not answer");

  await press(page, "Send");
  await expect(inbox(page).getByRole("textbox")).toHaveValue("");
  expect((await hanging[0].fetch()).status()).toBe(200);
  expect(await messagesOf(stage, run.id)).toEqual(["once"]);
});

test("a command given offline fails, and is not sent on reconnecting", async ({ page, context, stage, dock }) => {
  const run = await dock.planning("offline");
  await openRunAndType(page, run.id, "given up");
  await context.setOffline(true);
  await press(page, "Send");
  await expect(inbox(page).getByRole("alert")).toContainText("The server did not answer");

  await context.setOffline(false);
  await inbox(page).getByRole("textbox").fill("meant");
  await press(page, "Send");
  await expect(inbox(page).getByRole("textbox")).toHaveValue("");
  expect(await messagesOf(stage, run.id)).toEqual(["meant"]);
});

test("a tab older than the deploy asks for a reload, keeps its text, and can kill", async ({ page, stage, dock }) => {
  const run = await dock.planning("outdated");
  await openRunAndType(page, run.id, "typed with care");
  await makeActionsStale(page);
  await press(page, "Send");
  await expect(inbox(page).getByRole("alert")).toContainText(/has been updated.*Reload the page/);
  await expect(inbox(page).getByRole("textbox")).toHaveValue("typed with care");
  expect(await messagesOf(stage, run.id)).toEqual([]);

  await press(page, "Kill");
  await page.getByLabel("Reason").fill("From an old tab");
  await press(page, "Kill 1 run");
  await expect(toasts(page)).toContainText("Killed 1 run.");
  expect((await stage.client.get(run.id)).status).toBe("killed");
});

test("an ended session and an oversized message are refused in words", async ({ page, stage, dock }) => {
  const run = await dock.planning("refused");
  await openRunAndType(page, run.id, "hello");
  await interceptNextAction(page, async (route) => {
    const response = await route.fetch({ headers: { ...(await route.request().allHeaders()), cookie: "" } });
    await route.fulfill({ response });
  });
  await press(page, "Send");
  await expect(inbox(page).getByRole("alert")).toHaveText("Your session has ended. Sign in again.");

  // The request is padded on its way, because the browser would be very slow to lay out so much text.
  const padTo = (mebibytes: number) => (route: Route) =>
    route.continue({
      postData: route
        .request()
        .postData()
        .padEnd(mebibytes * 1024 * 1024),
    });
  await interceptNextAction(page, padTo(10));
  await press(page, "Send");
  await expect(inbox(page).getByRole("alert")).toHaveText("This is too large to send. The limit is 9 MiB.");
  await interceptNextAction(page, padTo(2));
  await press(page, "Send");
  await expect.poll(() => messagesOf(stage, run.id)).toEqual(["hello"]);
});

test("Kill works before scripts have loaded, and still needs a reason", async ({ page, stage, dock }) => {
  const [run, other] = [await dock.planning("killed"), await dock.planning("spared")];
  await open(page, `/runs/kill?ids=${run.id}`);
  await expectAccessible(page);

  await page.route("**/_next/static/**/*.js", (route) => route.abort());
  await page.goto(`/runs/${run.id}`);
  await press(page, "Kill");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(`Kill ${run.name}?`);
  const { url } = stage.server;
  const refused = await page.request.post(`${url}/kill`, {
    headers: { origin: url },
    form: { runId: run.id, reason: " " },
  });
  expect([refused.status(), await refused.text()]).toEqual([400, "Nothing was killed. Reason must say why."]);

  await page.getByLabel("Reason").fill("Without scripts");
  await press(page, "Kill 1 run");
  await expect(page).toHaveURL(`/runs/${run.id}`);
  expect((await stage.client.get(run.id)).status).toBe("killed");
  expect((await stage.client.get(other.id)).status).toBe("running");
});

test("a failure's toast stays until it is dismissed, and other toasts leave by themselves", async ({ page, stage }) => {
  const hold = await stage.client.pause({ agent: "shipper" });
  await page.clock.install();
  await open(page, `/holds/${hold.id}/review`);
  await interceptNextAction(page, (route) => route.abort());
  await press(page, "Mark as open");
  await expect(toasts(page)).toContainText("The command may not have arrived");
  await page.clock.fastForward(6000);
  await page.keyboard.press("Escape");
  await expectAccessible(page);
  await expect(toasts(page)).toContainText("The command may not have arrived");
  await press(page, "Dismiss");
  await expect(toasts(page).getByRole("listitem")).toHaveCount(0);

  await open(page, `/holds/${hold.id}`);
  await press(page, "Set the end time");
  await expect(toasts(page)).toContainText("This hold now has no end time.");
  await expect(toasts(page).getByRole("listitem")).toHaveCount(0);
});

test("Escape closes a dialog, and not a failure's toast that appeared over it", async ({ page, stage }) => {
  const hold = await stage.client.pause({ agent: "shipper" });
  await open(page, `/holds/${hold.id}/review`);
  let fail = () => {};
  const dialogIsOpen = new Promise((resolve) => {
    fail = resolve;
  });
  await interceptNextAction(page, (route) => dialogIsOpen.then(() => route.abort()));
  await press(page, "Mark as open");
  await page.keyboard.press("?");
  await expect(page.getByRole("dialog")).toBeVisible();
  fail();
  const toast = page.locator("li", { hasText: "The command may not have arrived" });
  await expect(toast).toBeVisible();

  await page.keyboard.press("Escape");
  await expect(page.getByRole("dialog")).toBeHidden();
  await expect(toast).toBeVisible();
});

bareTest("a command says when the database is full or away", async ({ page, context }) => {
  const database = await createDatabaseWithAdmin("postgres");
  const proxy = await startDatabaseProxy(database.env.DATABASE_URL);
  const server = await startServer({ dashboard: true, database, env: { DATABASE_URL: proxy.url } });
  try {
    await signIn(context, server.url, cookieOf(await postSignIn(server.url)));
    await open(page, `${server.url}/tokens`);
    await press(page, "Create a token");
    await page.getByLabel("Name").fill("Night shift");
    const alert = page.getByRole("dialog").getByRole("alert");

    await database.sql(
      "create function full_disk() returns trigger language plpgsql as $$ begin raise disk_full; end $$",
    );
    await database.sql("create trigger full_disk before insert on commands execute function full_disk()");
    await press(page, "Create");
    await expect(alert).toHaveText("The database's disk is full. The command may not have arrived. Try again.");

    proxy.close();
    await press(page, "Create");
    await expect(alert).toHaveText(
      /^The database cannot be reached.*\. The command may not have arrived\. Try again\.$/,
    );
    await expect(page.getByLabel("Name")).toHaveValue("Night shift");
    await expectAccessible(page);
  } finally {
    proxy.close();
    await server.kill();
  }
});
