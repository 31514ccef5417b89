import { drillAgents, drillsClient } from "@/test/support/drills";
import { expect, expectAccessible, open, press, region, test } from "../support";

// Far from the server's zone, so that a day worked out in the wrong one shows.
const timeZone = "Pacific/Auckland";
test.use({ timezoneId: timeZone });

test.afterEach(async ({ stage: { api } }) => {
  for (const { id, agent } of (await api.get("/drill-schedules")).items)
    if (/^(dated|spread)\./.test(agent)) await api.send("DELETE", `/drill-schedules/${id}`);
});

test("the calendar shows a pass, the day its proof lapses and the drills to come", async ({ page, stage }) => {
  const agent = "dated.shipper";
  await stage.worker("dated", drillAgents, { PREFIX: "dated" });
  const drills = drillsClient(stage.api);
  const track = stage.outside.stall("track sample");
  const id = await drills.start(agent, "synthetic");
  await drills.until(id, ({ holdIds }) => holdIds.length > 0);
  track();
  const { status, finishedAt } = await drills.ended(id);
  expect(status).toBe("passed");

  await open(page, `/drills?agent=${agent}&month=never&day=2027-02-30x`);
  const calendar = region(page, "Calendar");
  await press(page, "Today");
  await expect(calendar.getByRole("link", { name: /Passed\. A synthetic drill/ })).toHaveAttribute(
    "href",
    `/drills/${id}`,
  );
  const gap = calendar.getByRole("list", { name: "Lapsing proofs" });
  await expect(gap).toContainText("No scheduled drill can renew it.");
  await expect(gap.getByRole("button", { name: "Schedule it" })).toBeVisible();
  await expect(page.getByText("no schedule that could prove")).toHaveCount(0);
  await press(page, "Show the day");
  const lapseDay = new Date(Date.parse(finishedAt) + 35 * 86_400_000).toLocaleDateString("sv", { timeZone });
  await expect(page).toHaveURL(new RegExp(`day=${lapseDay}`));
  await expect(calendar.getByRole("gridcell", { selected: true })).toHaveAccessibleName(/1 proof lapses/);
  await expectAccessible(page);

  await stage.api.post("/drill-schedules", {
    agent,
    cadence: { every: "week", weekday: "fri", time: "20:00" },
    blackouts: [{ fromDate: "2099-02-06", toDate: "2099-02-06" }],
  });
  await expect(gap).toHaveCount(0);
  await expect(calendar.getByRole("link", { name: /renews it in time/ })).toBeVisible();

  // Friday at 20:00 in UTC is Saturday morning in Auckland, and the blackout there ends at 13:00.
  await open(page, `/drills?agent=${agent}&day=2099-01-31`);
  await expect(calendar.getByRole("link", { name: /09:00 Coming/ })).toBeVisible();
  await calendar.getByRole("button", { name: /^Saturday 31 January/ }).focus();
  await page.keyboard.press("PageDown");
  await expect(calendar.getByRole("button", { name: /^Saturday 28 February/ })).toBeFocused();
  for (const key of ["ArrowUp", "ArrowUp", "ArrowUp", "End", "ArrowLeft", "Enter"]) await page.keyboard.press(key);
  await expect(page).toHaveURL(/day=2099-02-07&month=2099-02/);
  await page.reload();
  const day = region(page, "Saturday 7 February 2099");
  await expect(day.getByRole("listitem")).toHaveText([/^Blackout, 00:00 to 13:00/, /13:00Coming/]);
});

test("a mistyped exclusion stops a live drill, also when it comes back from a draft", async ({ page, stage }) => {
  await stage.worker("dated", drillAgents, { PREFIX: "dated" });
  const excluded = page.getByLabel("Leave out runs");
  await open(page, "/drills?agent=dated.payer");
  await press(page, "Run a drill");
  await page.getByRole("radio", { name: /^Live/ }).check();
  await excluded.fill("tier critical");
  await open(page, "/drills?agent=dated.payer");
  await press(page, "Run a drill");
  await press(page, "Start the drill");
  await expect(excluded).toHaveAttribute("aria-invalid", "true");
  expect((await stage.api.get("/drills?agent=dated.payer&kind=live")).items).toEqual([]);
});

test("many agents are scheduled as previewed, and one that cannot be is explained", async ({ page, stage }) => {
  await stage.worker("spread", drillAgents, { PREFIX: "spread" });
  await stage.api.post("/drill-schedules", { agent: "spread.undeclared" });
  await open(page, "/drills");
  const rows = region(page, "Schedules").getByRole("listitem").filter({ hasText: "spread." });
  await expect(rows).toContainText("Its drills cannot run. No drill input is declared.");

  await press(page, "Schedule many");
  const form = page.getByRole("dialog");
  await expect(form.getByRole("checkbox", { name: "spread.payer" })).toBeChecked();
  await expect(form.getByRole("checkbox", { name: "spread.undeclared" })).toHaveCount(0);
  await expect(form.getByRole("list", { name: "Agents that are left out" })).toContainText(
    "No drill input is declared",
  );
  await press(page, "None");
  for (const name of ["spread.payer", "spread.shipper"]) await form.getByRole("checkbox", { name }).check();
  await form.getByLabel("Repeat").selectOption("week");
  await form.getByLabel("First day").selectOption("Saturday");
  await form.getByLabel("Time zone").fill(" new york");
  await press(page, "Weekly hours");
  await press(page, "Dates");
  await form.getByLabel("Last day").fill("2020-01-01");
  const second = form.getByRole("group", { name: "Blackout 2" });
  await expect(second).toHaveAccessibleDescription("The last day must not be before the first.");
  await press(page, "Remove blackout 2");
  await expect(form.getByRole("table").getByRole("row")).toContainText([
    "America/New York",
    "spread.payerEvery Monday at 10:00",
    "spread.shipperEvery Wednesday at 10:00",
  ]);
  await expectAccessible(page);

  await press(page, "Schedule 2 agents");
  await expect(rows.filter({ hasText: "spread.shipper" })).toContainText(
    /Every Wednesday at 10:00, America\/New_York.*Blackouts: Saturday and Sunday, all day\./,
  );
  await open(page, "/audit");
  const entry = page.getByRole("listitem").filter({ hasText: "Scheduled drills of many agents" });
  await expect(entry).toContainText("spread.payer and spread.shipper");
  await expect(entry).toContainText("Saturday and Sunday, all day");
});
