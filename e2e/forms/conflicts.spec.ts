import { confirm, expect, expectAccessible, open, openHydrated, press, region } from "../support";
import { test } from "../support/payer";

const conflict = (page) => page.getByRole("alert").filter({ hasText: "changed while you were editing" });
const version = (page, name) => page.getByRole("figure", { name }).getByRole("blockquote");

test("an action item's edits merge by field, and two texts can be combined", async ({ page, stage: { api } }) => {
  const hold = await api.post("/holds", { scope: { labels: { forms: "action" } } });
  const review = `/holds/${hold.id}/review`;
  const action = await api.post(`${review}/actions`, { text: "Split the payment. Add a test." });
  const asColleague = (change) => api.patch(`${review}/actions/${action.id}`, { ...change, expected: {} });
  const text = page.getByLabel("What must change");
  await openHydrated(page, review);
  await page.getByRole("button", { name: /^Edit the action item/ }).click();
  await text.fill("Split the payment. Add two tests.");

  await asColleague({ owner: "Billing", link: "https://tracker.example/1" });
  await expect(page.getByLabel("Owner")).toHaveValue("Billing");
  await expect(conflict(page)).toBeHidden();

  await asColleague({ text: "Split the refund. Add a test." });
  await expect(version(page, /^Saved by/)).toHaveText("Split the refund. Add a test.");
  await expect(version(page, "Yours, not saved")).toHaveText("Split the payment. Add two tests.");
  await press(page, "Save");
  await expect(conflict(page).getByText("Choose what to keep")).toBeFocused();
  await expectAccessible(page);

  await press(page, "Combine them");
  await expect(version(page, /^Saved by/)).toHaveText("Split the refund. Add a test.");
  await confirm(page, "Save");
  expect((await api.get(review)).actions).toMatchObject([
    { text: "Split the refund. Add two tests.", owner: "Billing", link: "https://tracker.example/1" },
  ]);
  await api.post(`${review}/actions/${action.id}/remove`, { version: 4 });
});

test("a restored draft does not overwrite what was saved meanwhile", async ({ page, stage: { api } }) => {
  const hold = await api.post("/holds", { scope: { labels: { forms: "hold" } } });
  const path = `/holds/${hold.id}`;
  await open(page, path);
  await page.getByLabel("Why did you pause?").fill("Mine");
  await page.getByLabel("Resume by itself").selectOption("In 15 min");
  await page.goto("about:blank");
  await api.patch(path, { reason: "Theirs", endsAt: "2090-01-01T00:00:00Z" });

  await open(page, path);
  await expect(version(page, "Yours, not saved")).toHaveText(["Mine", "In 15 min"]);
  await expectAccessible(page);
  await press(page, "Keep theirs");
  await press(page, "Keep mine");
  await press(page, "Save the reason");
  await expect.poll(() => api.get(path)).toMatchObject({ reason: "Mine", endsAt: "2090-01-01T00:00:00.000Z" });
});

test("the server refuses a save that crosses a colleague's", async ({ page, stage: { api } }) => {
  const { settings } = await api.get("/agents/payer");
  await open(page, "/agents/payer");
  await page.getByLabel("Gap threshold").fill("41");
  await page.route("**/agents/payer", async (route) => {
    if (route.request().method() === "POST")
      await api.patch("/agents/payer", { gapWarnMs: 42_000, resumeTimeoutMs: 43_000 });
    await route.continue();
  });
  await press(page, "Save");
  await expect(version(page, /^Saved by/)).toHaveText("42");
  await page.unroute("**/agents/payer");
  await expectAccessible(page);
  await press(page, "Keep mine");
  await press(page, "Save");
  await expect
    .poll(async () => (await api.get("/agents/payer")).settings)
    .toEqual({ ...settings, gapWarnMs: 41_000, resumeTimeoutMs: 43_000 });
  await expect(region(page, "Settings").getByRole("figure")).toBeHidden();
  await api.patch("/agents/payer", { gapWarnMs: null, resumeTimeoutMs: null });
});

test("a schedule's new blackout outlasts a reload, and merges with a colleague's change", async ({
  page,
  stage: { api },
}) => {
  const { id } = await api.post("/drill-schedules", { agent: "payer", kind: "restore" });
  const edit = async () => {
    await openHydrated(page, "/drills?agent=payer");
    await press(page, "Edit");
  };
  await edit();
  await press(page, "Weekly hours");
  await api.patch(`/drill-schedules/${id}`, { timeZone: "Europe/Rome" });
  await edit();
  await expect(page.getByRole("group", { name: "Blackout 1" })).toBeVisible();
  await confirm(page, "Save the schedule");
  const { items } = await api.get("/drill-schedules?agent=payer");
  await api.send("DELETE", `/drill-schedules/${id}`, {});
  expect(items.find((each) => each.id === id)).toMatchObject({
    timeZone: "Europe/Rome",
    blackouts: [{ weekdays: [0, 6] }],
  });
});
