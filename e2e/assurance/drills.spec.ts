import { drillAgents, drillsClient } from "@/test/support/drills";
import { confirm, expect, expectAccessible, open, press, region, test } from "../support";

const agent = "drilled.payer";

test("a schedule is created and fires, and its drill proves the agent", async ({ page, stage }) => {
  await stage.worker("drilled", drillAgents, { PREFIX: "drilled" });
  const think = stage.outside.stall("think drill");
  await open(page, "/drills?status=running");
  await expect(page.getByText("no schedule that could prove")).toBeVisible();
  await press(page, "New schedule");
  const form = page.getByRole("dialog");
  const preview = form.getByRole("status", { name: "Preview" });
  await form.getByLabel("Agent", { exact: true }).selectOption(agent);
  await expect(form.getByText("Its effects are real")).toBeVisible();
  await expect(preview).toContainText("On the 1st of every month at 10:00");
  await expect(preview.getByRole("listitem")).toHaveCount(5);
  await form.getByLabel("Repeat").selectOption("cron");
  await form.getByLabel("Cron expression").fill("0 0 30 2 *");
  await expect(form.getByLabel("Cron expression")).toHaveAccessibleDescription(/"0 0 30 2 \*" cannot be used/);
  await form.getByLabel("Cron expression").fill("*/2 * * * * *");
  await form.getByLabel("Hold for, in seconds").fill("0");
  await press(page, "Save the schedule");

  const drill = region(page, "Past drills").getByRole("row").filter({ hasText: "Letting the run go on" });
  await expect(drill).toContainText("Its schedule");
  const schedule = region(page, "Schedules").getByRole("listitem").filter({ hasText: agent });
  await schedule.getByRole("button", { name: "Suspend" }).click();
  await expect(schedule).toContainText("Suspended");
  await expectAccessible(page);
  await schedule.getByRole("button", { name: "Delete" }).click();
  await confirm(page, "Delete the schedule");
  await expect(schedule).toHaveCount(0);

  await drill.getByRole("link").click();
  await expect(region(page, "Checks")).toContainText("Pending");
  think();
  await expect(page.getByText(/1 run stopped within .* and resumed cleanly/)).toBeVisible();
  await page.getByRole("link", { name: "See its trust" }).click();
  await expect(page.getByRole("heading", { name: /^At risk/ })).toBeVisible();
  await expect(region(page, "Reasons")).toContainText("is above the fleet's target");
  await expectAccessible(page);
});

test("every Pause button has a forecast, and a list asks once for all", async ({ page, stage }) => {
  await stage.worker("drilled", drillAgents, { PREFIX: "drilled" });
  stage.outside.stall("think listed");
  const runs = await Promise.all([1, 2, 3].map(() => stage.client.start(agent, { tag: "listed" })));
  const asked = page.waitForRequest(
    (request) => request.url().endsWith("/forecasts") && runs.every(({ id }) => request.postData()?.includes(id)),
  );
  await open(page, "/");
  await asked;
  const buttons = page.getByRole("table", { name: "Runs" }).getByRole("button", { name: /^Pause/ });
  for (const index of runs.keys())
    await expect(buttons.nth(index)).toHaveAccessibleDescription(/A pause now should take|no forecast/);
});

test("setting a drill's hold to Never takes it over", async ({ page, stage }) => {
  await stage.worker("drilled", drillAgents, { PREFIX: "drilled" });
  stage.outside.stall("think kept");
  await stage.client.start(agent, { tag: "kept" });
  await stage.outside.reached("think kept");
  const drills = drillsClient(stage.api);
  const id = await drills.start(agent, "live", { holdMs: 600_000 });
  const { holdIds } = await drills.at(id, "holding");
  await open(page, `/holds/${holdIds[0]}`);
  await expect(page.getByText("the drill ends and the hold becomes yours")).toBeVisible();
  await page.getByLabel("Resume by itself").selectOption("never");
  await press(page, "Set the end time");
  await expect(page.getByText("This hold stays in force until someone releases it")).toBeVisible();
  await open(page, `/drills/${id}`);
  await expect(page.getByText(/took its hold over/)).toBeVisible();
});
