import { expect } from "@playwright/test";
import { expectAccessible, press, region } from "../support";
import { card, openRun, test } from "../support/payer";

test("a run's story follows the run, folds its repeats, and opens the fold", async ({ page, stage, payer }) => {
  const answer = stage.outside.stall("decide-bob");
  const runId = await payer.start(["ann", "bob"]);
  await stage.outside.reached("decide-bob");
  await openRun(page, runId);
  const story = region(page, "Story");
  await expect(story).toContainText(/Input.*Effect Pay ann.*card: \(secret\).*pay-ann done.*Call decide in flight/);
  answer();
  await expect(story).toContainText(/Pay bob.*Completed.*Result/);
  await expect(story).not.toContainText(card);

  const { id } = await stage.client.start("stuck", { rounds: 12 });
  await stage.client.result(id);
  await openRun(page, id);
  await expect(story).toContainText(/× 12 search.*1,100 tokens.*Tripped the rule “Loops”.*I will search again/);
  await expectAccessible(page);
  await press(page, "Show each");
  await expect(story.getByRole("button", { name: "search", exact: true })).toHaveCount(12);
  await story.getByRole("button", { name: "search", exact: true }).last().click();
  await expect(region(page, "Effect: search, succeeded")).toBeVisible();
});
