import { join } from "node:path";
import type { Page } from "@playwright/test";
import { confirm, expect, expectAccessible, open, press, region, type Stage } from "../support";
import { resume, stateOf } from "../support/payer";
import { headline, standingHolds, test } from "../support/shipping";

// Each of these goes through several pauses, and checks more than one screen with axe.
test.slow();

const dialog = (page: Page) => page.getByRole("dialog");
const commands =
  /^(Pause( again)?|Keep paused|Resume|Release|Kill|Advance.*|Retry|Go back|Begin.*|Send a message|Reject)$/;

/** The commands that can be pressed in the page's main part, in their order. The timeline's marks and a chart's switches are left out. */
const offers = (page: Page) =>
  page
    .getByRole("main")
    .getByRole("button", { disabled: false })
    .filter({ hasText: commands })
    .and(page.locator(":not([role=toolbar] *, [aria-pressed])"));

/** Opens a new run of the agent under a hold on that agent, advances it to its refund, and opens the rejection. */
async function beginToReject(page: Page, stage: Stage, agent: string, order: string) {
  await stage.worker("refunds", join(import.meta.dirname, "../support/refund-worker.ts"));
  const hold = await stage.client.pause({ agent });
  const { id } = await stage.client.start(agent, { order, euros: 900 });
  await open(page, `/runs/${id}`);
  await expect(offers(page)).toHaveText(["Keep paused", "Resume", "Kill", "Advance to next effect"]);
  await press(page, "Advance to next effect");
  await expect(offers(page)).toHaveText(["Keep paused", "Resume", "Kill", "Reject"]);
  await press(page, "Reject Refund 900 euros");
  await dialog(page).getByLabel("Reason").fill("Far too much");
  return hold;
}

const refunds = ({ outside }: Stage, order: string) =>
  [900, 9].map((euros) => outside.count(`refund-${order}-${euros}`));

test("a rejected effect is corrected by a message", async ({ page, stage }) => {
  await beginToReject(page, stage, "careful", "ada");
  await expect(dialog(page)).toContainText("step 0 gets an EffectRejectedError");
  await expect(dialog(page)).toContainText("The run fails, and is not tried again");
  await expectAccessible(page);
  await press(page, "Reject effect");
  await press(page, "Advance to next effect");
  await expect(offers(page)).toHaveText(["Keep paused", "Resume", "Kill", "Send a message"]);
  await expect(region(page, "State")).toContainText("It is waiting for a message");
  await expectAccessible(page);
  await press(page, "Send a message");
  await dialog(page).getByRole("textbox").fill("9");
  await dialog(page).getByRole("button", { name: "Send" }).click();
  await press(page, "Advance to next effect");
  await press(page, "Reject Refund 9 euros");
  await expect(dialog(page)).toContainText("this version of the agent caught the error");
  await press(page, "Cancel");
  await resume(page);
  await expect(stateOf(page)).toHaveText("Completed");
  await expect(offers(page)).toHaveCount(0);
  expect(refunds(stage, "ada")).toEqual([0, 1]);
});

test("a run that a rejection failed begins its step again, paused, and is not offered Retry", async ({
  page,
  stage,
}) => {
  const hold = await beginToReject(page, stage, "careless", "bob");
  await confirm(page, "Reject effect");
  await expect(region(page, "Held at the gate")).toBeHidden();
  await stage.client.resume(hold.id);
  await expect(offers(page)).toHaveText(["Begin the step again"]);
  await expectAccessible(page);
  await press(page, "Begin the step again");
  await dialog(page).getByLabel("I accept").check();
  await expectAccessible(page);
  await press(page, "Begin the step again");
  await expect(offers(page)).toHaveText(["Resume", "Kill", "Advance to next effect"]);
  await region(page, "Inbox").getByRole("textbox").fill("9");
  await press(page, "Send");
  await expect(region(page, "Inbox")).toContainText("Waiting");
  await press(page, "Resume");
  await dialog(page).getByLabel("Reason", { exact: true }).fill("The amount is corrected");
  await press(page, "Resume 1 run");
  await expect(stateOf(page)).toHaveText("Completed");
  expect(refunds(stage, "bob")).toEqual([0, 1]);
});

test("a killed run's open tabs learn what was settled, and its hold then ends", async ({ page, stage, dock }) => {
  const { id } = await dock.shipping("crate");
  const hold = await stage.client.pause({ runIds: [id] });
  await stage.client.send(id, "Too late");
  await open(page, `/runs/${id}`);
  const holdPage = await page.context().newPage();
  await open(holdPage, `/holds/${hold.id}`);
  await expect(region(page, "Inbox")).toContainText("Waiting");
  await stage.client.kill(id, { reason: "Enough" });
  await expect(region(page, "Inbox").getByRole("listitem")).toContainText("Never read");
  await expect(holdPage.getByText("it stands so that the doubt stays in view")).toBeVisible();
  await expect(offers(holdPage)).toHaveText(["Release"]);
  await expectAccessible(holdPage);
  for (const tab of [page, holdPage]) await expect(tab.locator("body")).toContainText("may still land");

  await stage.client.resolve(id, (await stage.client.effects(id)).items[0].id, { happened: false });
  for (const tab of [page, holdPage]) await expect(tab.locator("body")).not.toContainText("may still land");
  await expect(headline(holdPage)).toHaveText("No runs left to hold");
  await expect(holdPage.getByText("It had no run left to hold.")).toBeVisible();
  await expect(offers(holdPage)).toHaveCount(0);
  await expectAccessible(holdPage);
});

test("Pause leaves one hold however often it is pressed, and a ramp warns of an end time", async ({ page, stage }) => {
  for (let count = 0; count < 4; count++) await stage.client.start("unstaffed");
  await open(page, "/holds");
  await press(page, "Pause all");
  await expect(headline(page)).toHaveText("4 of 4 paused");
  const [first] = await standingHolds(stage);
  await stage.api.patch(`/holds/${first.id}`, { endsAt: new Date(Date.now() + 600_000) });
  await press(page, "Resume");
  await dialog(page).getByLabel("On a ramp").check();
  await dialog(page).getByLabel("Runs a second").fill("0.001");
  await dialog(page).getByLabel("Reason").fill("Gently");
  await expect(dialog(page)).toContainText("will release about 3 runs at once");
  await expectAccessible(page);
  await press(page, "Start the ramp");
  await expect(offers(page)).toHaveText(["Pause again", "Resume"]);
  await expect(page.getByRole("main")).toContainText("Gently");
  expect(await standingHolds(stage)).toMatchObject([{ endsAt: null }]);

  await press(page, "Pause again");
  await expect(headline(page)).toHaveText("4 of 4 paused");
  await expect.poll(() => standingHolds(stage)).toMatchObject([{ runsPerSecond: null }]);
  const [second] = await standingHolds(stage);
  await open(page, "/holds");
  await press(page, "Pause all");
  await expect(page).toHaveURL(`/holds/${second.id}`);
  expect(await standingHolds(stage)).toHaveLength(1);
});
