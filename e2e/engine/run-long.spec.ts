import { expect } from "@playwright/test";
import { expectAccessible, press, region } from "../support";
import { openRun, stateOf, test } from "../support/payer";

test("a long run opens as a summary, loads by window, follows, and is shared by its address", async ({
  page,
  stage,
}) => {
  test.slow();
  const [midway, nearly, land] = ["midway", "nearly", "land"].map((name) => stage.outside.stall(name));
  const { id } = await stage.client.start("marathon");
  await stage.outside.reached("midway");
  const hold = await stage.client.pause({ runIds: [id] });
  await expect.poll(async () => (await stage.client.get(id)).status).toBe("paused");
  midway();
  await stage.client.resume(hold.id);
  await stage.outside.reached("nearly");

  const sizes: number[] = [];
  page.on("requestfinished", async (request) => {
    if (!request.url().includes(`${id}/timeline`)) return;
    const answer = await (await request.response().catch(() => null))?.json().catch(() => null);
    if (answer) sizes.push(answer.activities.length);
  });
  const lane = (name: string) => page.getByRole("group", { name, exact: true });
  const mark = (name: RegExp) => page.getByRole("toolbar").getByRole("button", { name });

  await test.step("the whole run", async () => {
    await openRun(page, id);
    await expect(lane("Calls")).toContainText("Zoom in for calls");
    await expect(mark(/^Pause, /)).toBeVisible();
    await expect.poll(() => sizes.length).toBeGreaterThan(0);
    expect(Math.max(...sizes)).toBe(0);
    await expectAccessible(page);
  });

  await test.step("a pause in the middle, and a link to that view", async () => {
    await mark(/^Pause, /).click();
    await expect(region(page, "Pausing: signal")).toContainText("Clean");
    await expect(page).toHaveURL(/until=\d/);
    await page.getByRole("toolbar").getByRole("button", { pressed: true }).press("+");
    await expect(lane("Calls")).not.toContainText(/Zoom in for|Loading/);
    const [url, marks] = [page.url(), await lane("Steps").getByRole("button").count()];
    await page.reload();
    await expect(page.getByRole("toolbar").getByRole("button", { pressed: true })).toBeVisible();
    await expect(lane("Steps").getByRole("button")).toHaveCount(marks);
    expect(page.url()).toBe(url);
    await expectAccessible(page);
  });

  await test.step("a stretch that has not come says so", async () => {
    let allow = () => {};
    const allowed = new Promise<void>((resolve) => {
      allow = resolve;
    });
    await page.route(`**/${id}/timeline*`, (route) => allowed.then(() => route.continue()));
    await press(page, "Jump to the start");
    await expect(lane("Pauses")).toContainText("Loading");
    allow();
    await expect(mark(/^Started/)).toBeVisible();
    await page.unrouteAll({ behavior: "wait" });
  });

  await test.step("the end, as it goes on", async () => {
    await page.goto(`/runs/${id}?zoom=nonsense&until=-1&mark=nothing`);
    await expect(page.getByText("This run's timeline has no such mark.")).toBeVisible();
    await expect(mark(/^Pause, /)).toBeVisible();
    await press(page, "Jump to the end");
    await expect(mark(/^Step 48, .*ongoing/)).toBeVisible();
    nearly();
    await expect(mark(/^Effect: land, in flight/)).toBeVisible();
  });

  await test.step("an effect that lands after the kill", async () => {
    await stage.client.kill(id, { reason: "Wrong account" });
    await expect(stateOf(page)).toHaveText("Killed");
    await expect(region(page, "State")).toContainText("Nobody knows yet whether 1 effect happened");
    land();
    await expect(region(page, "State")).toContainText(/the effect that it left in doubt is known.*1 leak/);
    await page.getByRole("list", { name: "Latest, newest first" }).getByRole("button", { name: "landed late" }).click();
    const effect = region(page, "Effect: land, landed late, a leak");
    await expect(effect).toContainText("Result: it returned no value.");
    await expect(effect).not.toContainText("undefined");
    await expectAccessible(page);
    await region(page, "Leaks and untracked writes").getByRole("button").click();
    await expect(page.getByRole("toolbar").getByRole("button", { pressed: true })).toHaveAccessibleName(/^Leak/);
  });
});
