import { expect, type Page } from "@playwright/test";
import { confirm, expectAccessible, press, region } from "../support";
import { openRun, resume, stateOf, test } from "../support/payer";

const pause = (page: Page) => press(page, "Pause");
const inFlight = (page: Page) => page.getByRole("list", { name: "In flight" });

test("pause, advance, reject, resume: the rejected effect never reaches the receiver", async ({
  page,
  stage,
  payer,
}) => {
  const decide = stage.outside.stall("decide-eve");
  const runId = await payer.start(["eve", "fay"], { memo: "Far too much" });
  await openRun(page, runId);
  await expect(inFlight(page)).toContainText("decide");
  await pause(page);
  await expect(stateOf(page)).toHaveText(/^Paused · .* of 3 s/);
  await expect(region(page, "Pauses")).toContainText(/1 call aborted after/);

  decide();
  await press(page, "Advance to next effect");
  await expect(region(page, "Held at the gate")).toContainText(/Pay eve.*Far too much/);
  await expect(stateOf(page)).toHaveText(/^Paused/);
  await expectAccessible(page);
  await press(page, "Reject Pay eve");
  await page.getByRole("dialog").getByLabel("Reason").fill("Wrong amount");
  await confirm(page, "Reject effect");
  await expect(region(page, "Held at the gate")).toBeHidden();

  await resume(page);
  await expect(page.getByRole("figure", { name: "Result" })).toBeVisible();
  expect((await stage.client.result(runId)).paid[0]).toEqual({ refused: "Wrong amount" });
  expect(payer.payments("eve", "fay")).toEqual([0, 1]);
});

for (const happened of [true, false]) {
  test(`an overdue effect is aborted, and resolved as ${happened ? "done" : "not done"}`, async ({
    page,
    stage,
    payer,
  }) => {
    const order = happened ? "gus" : "hal";
    const pay = stage.outside.stall(`pay-${order}`);
    const runId = await payer.start([order]);
    await openRun(page, runId);
    await expect(inFlight(page)).toContainText(`Pay ${order}`);
    await pause(page);
    await expect(stateOf(page)).toHaveText(/^Pausing, overdue ·/);
    await expect(region(page, "State")).toContainText("waiting for effects in flight");
    if (!happened) await expectAccessible(page);
    await press(page, "Abort 1 effect");
    await page.getByRole("dialog").getByRole("button", { name: "Abort 1 effect" }).click();
    await expect(stateOf(page)).toHaveText("Blocked");
    await expect(region(page, "Pauses")).toContainText("Not clean: effects were aborted, overdue");
    pay();

    if (happened) {
      await expect(region(page, "Unknown effects")).toContainText("Operator aborted it");
      await expectAccessible(page);
      await press(page, "It happened");
      await page.getByRole("dialog").getByLabel("Result").fill('"found by hand"');
      await press(page, "Record that it happened");
    } else {
      await press(page, "It did not");
      await press(page, "Record that it did not");
    }
    await expect(stateOf(page)).toHaveText(/^Paused, not clean/);
    await resume(page);
    await expect(stateOf(page)).toHaveText("Completed");
    expect((await stage.client.result(runId)).paid).toEqual([happened ? "found by hand" : "pay-hal done"]);
    expect(payer.payments(order)).toEqual([happened ? 1 : 2]);
  });
}

test("going back shows the effects that would repeat, and needs them accepted", async ({ page, stage, payer }) => {
  const decide = stage.outside.fail("decide-kim");
  const runId = await payer.start(["ida", "joe", "kim"]);
  await openRun(page, runId);
  await expect(stateOf(page)).toHaveText("Failed in step 2");
  await expect(page.getByText(/decide-kim answered 500/).first()).toBeVisible();
  decide();

  await press(page, "Go back");
  const dialog = page.getByRole("dialog");
  await expect(dialog.getByRole("listitem")).toHaveText([/Pay joe in step 1, not idempotent/]);
  await dialog.getByRole("button", { name: "Go back" }).click();
  await expectAccessible(page);
  expect((await stage.client.get(runId)).status).toBe("failed");
  await dialog.getByLabel("I accept").check();
  await dialog.getByRole("button", { name: "Go back" }).click();
  await expect(stateOf(page)).toHaveText("Completed");
  expect(payer.payments("ida", "joe", "kim")).toEqual([1, 2, 1]);

  await page.goto(`/runs/${runId}?mark=checkpoint-4`);
  await expect(page.getByRole("list", { name: "Changes in step 1" })).toContainText("joe");
});

test("unsaved work is warned about, and a frozen worker's pause is not acknowledged", async ({
  page,
  stage,
  payer,
}) => {
  const think = stage.outside.stall("think");
  const { id: runId } = await stage.client.start("thinker");
  await openRun(page, runId);
  await expect(page.getByText(/of work is not saved/)).toBeVisible();
  payer.worker.freeze();
  try {
    await pause(page);
    await expect(stateOf(page)).toHaveText(/^Pausing: not acknowledged · \d/);
  } finally {
    payer.worker.thaw();
  }
  await expect(stateOf(page)).toHaveText(/^Paused/);
  think();
  await resume(page);
  await expect(stateOf(page)).toHaveText("Completed");
});

test("a checkpoint that cannot be stored shows its error and the last good one", async ({ page, stage, payer }) => {
  const runId = await payer.start(["lee"], { labels: { disk: "full" } });
  await openRun(page, runId);
  await expect(page.getByText("Its work cannot be saved")).toBeVisible();
  await press(page, "Inspect the last good checkpoint");
  await expect(region(page, "Checkpoint before step 0")).toContainText('"lee"');
  await stage.client.kill(runId, { reason: "The disk is full" });
  await expect(region(page, "State")).toContainText(/Killed.*The disk is full/);
});

test("a payment that was cut off and is asked for again waits for the operator's word", async ({
  page,
  stage,
  payer,
}) => {
  stage.outside.resetOnce("pay-ivy");
  const runId = await payer.start(["ivy"], { insists: true });
  await openRun(page, runId);
  await expect(stateOf(page)).toHaveText("Blocked");
  await expect(region(page, "Unknown effects")).toContainText("Its connection broke, so it may have happened.");
  await expect(region(page, "Held at the gate")).toContainText("This repeats one of the unknown effects");
  await expectAccessible(page);
  await press(page, "It happened");
  await page.getByRole("dialog").getByLabel("Result").fill('"R-17"');
  await press(page, "Record that it happened");
  expect((await stage.client.result(runId)).paid).toEqual(["R-17"]);
  expect(payer.payments("ivy")).toEqual([1]);
});
