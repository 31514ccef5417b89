import { expect } from "@playwright/test";
import { expectAccessible, press, region, toasts } from "../support";
import { openRun, resume, stateOf, test } from "../support/payer";

test("an agent's page shows its samples, and its settings reach the next pause", async ({ page, stage, payer }) => {
  await stage.client.result(await payer.start(["max"]));
  await page.goto("/agents");
  await expect(page.getByRole("row", { name: /^payer/ })).toContainText("v1 b41c0de on 1 worker");
  await expectAccessible(page);
  await press(page, "Fleet target: 30 s");
  await page.getByLabel("Target (s)").fill("60");
  await press(page, "Save");
  await expect(page.getByRole("row", { name: /helper/ })).toContainText("1 min");

  await page.getByRole("link", { name: "helper", exact: true }).click();
  await expect(region(page, "Checkpoint gaps")).toContainText("no data");
  await expect(region(page, "Effect durations")).toContainText("No data");
  await page.goBack();
  await page.getByRole("link", { name: "payer", exact: true }).click();
  await expect(region(page, "Checkpoint gaps")).toContainText(/Latest \d+ step/);
  await expect(region(page, "Effect durations").getByRole("row", { name: /^pay \d+/ })).toBeVisible();
  await page.getByLabel("Pause budget").fill("12");
  await expect(page.getByLabel("Checkpoint (s)")).toHaveValue("2");
  await page.getByLabel("Drain (s)").fill("7.6");
  await expect(page.getByLabel("Pause budget")).toHaveValue("10");
  await page.getByLabel("When the drain overruns").selectOption("abort");
  await press(page, "Save");
  await expect(toasts(page)).toContainText("Saved.");
  await expectAccessible(page);

  const decide = stage.outside.stall("decide-ned");
  const runId = await payer.start(["ned"]);
  await press(page, "Pause agent");
  await expect.poll(async () => (await stage.client.get(runId)).status).toBe("paused");
  const { items } = await (await page.request.get(`/api/v1/runs/${runId}/pauses`)).json();
  expect(items).toMatchObject([{ overrun: "abort", budget: { signalMs: 400, drainMs: 7600, checkpointMs: 2000 } }]);
  decide();
  await stage.client.resume(items[0].holdId);

  await page.goto("/agents/payer");
  await expect(async () => {
    await press(page, "Use the defaults");
    await expect(page.getByLabel("Pause budget")).toHaveValue("3", { timeout: 2000 });
  }).toPass();
});

test("a worker is drained for a bad deploy, and put back", async ({ page, stage, payer }) => {
  const decide = stage.outside.stall("decide-pat");
  const runId = await payer.start(["oli", "pat"]);
  await openRun(page, runId);
  await expect(stateOf(page)).toHaveText("Running step 1");
  await stage.client.pause({ runIds: [runId] });
  await expect(stateOf(page)).toHaveText(/^Paused/);

  await page.getByRole("link", { name: "Workers" }).first().click();
  const row = page.getByRole("row", { name: /worker-a/ });
  await press(page, "Drain worker-a");
  await expect(page.getByRole("dialog")).toContainText(/No other worker takes runs of .*payer/);
  await press(page, "Drain worker");
  await expect(row).toContainText("Drained");
  await expectAccessible(page);

  await openRun(page, runId);
  await expect(page.getByText("No connected worker can load this run")).toBeVisible();
  const broken = await payer.addWorker("worker-b", { PAYER_VERSION: "2" });
  await expect(page.getByText("No connected worker can load this run")).toBeHidden();
  await resume(page);
  await expect(stateOf(page)).toHaveText("Blocked");
  await expect(page.getByText("Its checkpoint cannot be loaded")).toBeVisible();
  await expectAccessible(page);
  await broken.stop();

  await page.getByRole("link", { name: "Workers" }).first().click();
  await expect(page.getByRole("row", { name: /worker-b/ })).toContainText("Left");
  decide();
  await press(page, "Put back worker-a");
  await expect(row).toContainText("Connected");
  await openRun(page, runId);
  await press(page, "Retry");
  await stage.client.result(runId);
  expect(payer.payments("oli", "pat")).toEqual([1, 1]);
});
