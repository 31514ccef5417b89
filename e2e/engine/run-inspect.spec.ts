import { expect } from "@playwright/test";
import { expectAccessible, press, region } from "../support";
import { card, openRun, stateOf, test } from "../support/payer";

test("a run's page shows the id of its trace", async ({ page, stage }) => {
  const traceId = "4bf92f3577b34da6a3ce929d0e0e4736";
  const traceparent = `00-${traceId}-00f067aa0ba902b7-01`;
  const { body } = await stage.api.send("POST", "/runs", { agent: "traced" }, { traceparent });
  await openRun(page, body.id);
  await expect(region(page, "Trace")).toContainText(traceId);
  await expect(region(page, "Trace").getByRole("button", { name: "Copy the trace's id" })).toBeVisible();
});

test("a checkpoint shows its difference, an effect its result, and no response holds a secret", async ({
  page,
  stage,
  payer,
}) => {
  const memo = `<img src=x onerror="throw new Error('ran')">`;
  const runId = await payer.start(["ann", "bob"], { memo, labels: { note: "<b>bold</b>" } });
  expect(await stage.client.result(runId)).toMatchObject({ card: `${card}++` });
  const bodies: string[] = [];
  // The live stream never ends, and carries no data.
  await page.route(
    ({ pathname }) => !/^\/(_next\/static|api\/v1\/live)/.test(pathname),
    async (route) => {
      const response = await route.fetch();
      bodies.push(await response.text());
      await route.fulfill({ response });
    },
  );

  await openRun(page, runId);
  await expect(stateOf(page)).toHaveText("Completed");
  await expect(page.getByRole("list", { name: "Labels" })).toHaveText("note: <b>bold</b>");
  await expect(page.getByRole("figure", { name: "Result" })).toContainText("card: secret");
  await expect(region(page, "Stream").or(region(page, "Conversation"))).toBeHidden();

  await press(page, "Latest checkpoint");
  await expect(page).toHaveURL(/mark=checkpoint-3\b/);
  await expect(region(page, "Checkpoint after step 1")).toBeVisible();
  await press(page, "Previous in this lane");
  const checkpoint = region(page, "Checkpoint after step 0");
  await expect(checkpoint.getByRole("list", { name: "Changes in step 0" }).getByRole("listitem")).toHaveText([
    /state\.orders\[0\].*was "ann"/,
    /state\.paid\[0\].*is .*"pay-ann done"/,
  ]);
  await expect(checkpoint).toContainText("since: Date(1970-01-01T00:00:00.000Z)");
  await expect(checkpoint).toContainText(JSON.stringify(memo));
  await expectAccessible(page);
  const whole = await page.request.get(
    await checkpoint.getByRole("link", { name: "Open in full" }).getAttribute("href"),
  );

  await page.getByLabel("Step number").fill("1");
  await press(page, "Go");
  const step = page.getByRole("list", { name: "In step 1" });
  await step.getByRole("button", { name: "Effect: Pay bob" }).click();
  const effect = region(page, "Effect: Pay bob, succeeded");
  await expect(effect.getByRole("figure", { name: "Details" })).toContainText("card: secret");
  await expect(effect.getByRole("figure", { name: "Result" })).toContainText("pay-bob done");
  await press(page, "Go");
  await step.getByRole("button", { name: "Call: decide" }).click();
  await expect(region(page, "Call: decide, succeeded")).toContainText("card: secret");

  const received = [...bodies, await whole.text()].join();
  expect(received).toContain("pay-bob done");
  expect(received).not.toContain(card);
  await page.unrouteAll({ behavior: "wait" });
  await page.reload();
  await expect(region(page, "Call: decide, succeeded")).toBeVisible();
});

test("crowded marks merge, open by keyboard, and only new events are fetched", async ({ page, stage }) => {
  const { id: runId } = await stage.client.start("counter", { steps: 80 });
  const afters: number[] = [];
  page.on("request", (request) => {
    const url = new URL(request.url());
    if (url.pathname.endsWith(`${runId}/timeline`)) afters.push(Number(url.searchParams.get("after")));
  });
  await openRun(page, runId);
  await expect(stateOf(page)).toHaveText("Completed");
  await expect(page.getByRole("toolbar").getByRole("button", { name: /^Completed/ })).toBeVisible();
  expect(afters.filter((after) => after === 0)).toHaveLength(1);

  await page.setViewportSize({ width: 500, height: 800 });
  const lane = page.getByRole("group", { name: "Checkpoints" });
  await lane
    .getByRole("button", { name: /marks from/ })
    .first()
    .focus();
  await expect(async () => {
    await page.keyboard.press("Enter");
    await expect(page).toHaveURL(/mark=checkpoint-\d+/, { timeout: 300 });
  }).toPass();
  await expect(lane.getByRole("button", { pressed: true })).toBeFocused();
  await page.keyboard.press("0");
  await page.keyboard.press("ArrowDown");
  await expect(page.getByRole("group", { name: "Workers" }).getByRole("button")).toBeFocused();
  expect(await lane.getByRole("button").count()).toBeLessThan(50);
});

test("a message waits through a pause; the lease, the child and an untracked write show", async ({ page, stage }) => {
  const { id: runId } = await stage.client.start("listener");
  await openRun(page, runId);
  await expect(region(page, "State")).toContainText("waiting for a message");
  await expect(region(page, "Parent and children")).toContainText(/helper.*Completed/);
  const leaks = region(page, "Leaks and untracked writes");
  await expect(leaks).toContainText(/No leaks seen.*cannot see SQL or subprocesses.*POST 127\.0\.0\.1.*Untracked/);

  const hold = await stage.client.pause({ runIds: [runId] });
  await expect(stateOf(page)).toHaveText(/^Paused/);
  await expect(region(page, "Leases")).toContainText(/desk Expires in \d+ s/);
  const inbox = region(page, "Inbox");
  await inbox.getByLabel("As JSON").check();
  await inbox.getByLabel("Message", { exact: true }).fill("{ word");
  await press(page, "Send");
  await expect(inbox.getByRole("alert")).toContainText("not JSON");
  await inbox.getByLabel("Message", { exact: true }).fill('{ "word": "stop" }');
  await press(page, "Send");
  await expect(inbox.getByRole("listitem")).toHaveText(/Operator.*Waiting.*"stop"/);
  await expectAccessible(page);

  await stage.client.resume(hold.id);
  await expect(inbox.getByRole("listitem")).toContainText("Received");
  await expect(stateOf(page)).toHaveText("Completed");
  expect(stage.outside.count("heard-stop")).toBe(1);
});

test("a run or an agent that does not exist is not found", async ({ page }) => {
  for (const path of ["/runs/nonsense", `/runs/${crypto.randomUUID()}`, "/agents/nobody", "/agents/%20"]) {
    expect((await page.goto(path))?.status(), path).toBe(404);
  }
});

test("a page that is slow to hydrate keeps the answers that the server drew it from", async ({ page, stage }) => {
  const { id: runId } = await stage.client.start("listener");
  // An unused answer is dropped after 3 s. Here those pass at once, as they can for React on a busy machine.
  await page.addInitScript(() => {
    const wait = window.setTimeout;
    window.setTimeout = (callback, ms, ...rest) => wait(callback, ms === 3000 ? 0 : ms, ...rest);
  });
  // A hydration error fails the test, as any error of a page does.
  await openRun(page, runId);
  await expect(region(page, "State")).toContainText("waiting for a message");
});
