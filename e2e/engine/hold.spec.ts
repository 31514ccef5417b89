import { expect, expectAccessible, open, press, region } from "../support";
import { banners, headline, rowOf, rows, test } from "../support/shipping";

test("an overdue hold offers to wait, abort or kill, and is on the attention list", async ({ page, stage, dock }) => {
  const aborted = await dock.shipping("late", { agent: "courier" });
  await open(page, "/");
  await press(page, "Pause all");
  const overdue = region(page, "Overdue");
  await expect(overdue.getByRole("heading")).toHaveText([/1 run is past/, "Wait", "Abort the effects", "Kill"]);
  await expect(headline(page)).toHaveText("0 of 1 paused");
  await press(page, "Needs attention: 1");
  await expect(page.getByRole("dialog")).toContainText(new RegExp(`${aborted.name}.*Pausing, overdue`));
  await expectAccessible(page);
  await page.keyboard.press("Escape");

  await press(page, "Abort 1 effect");
  await page.getByRole("dialog").getByRole("button", { name: "Abort 1 effect" }).click();
  await expect(rowOf(page, aborted)).toContainText("Blocked");
  await expect(headline(page)).toHaveText("0 of 1 paused, 1 in doubt");
  await expect(region(page, "Progress")).toContainText("1 run has stopped but is blocked");

  await stage.clear();
  const killed = await dock.shipping("later", { agent: "courier" });
  await open(page, `/holds/${(await stage.client.pause({ agent: "courier" })).id}`);
  await press(page, "Kill 1 run");
  await page.getByRole("dialog").getByLabel("Reason").fill("It hangs");
  await press(page, "Kill 1 run");
  await expect(rowOf(page, killed)).toContainText(/Killed, in doubt.*Nobody knows whether/);
  expect(dock.shipped("late", "later")).toEqual([1, 1]);
});

test("the reason comes afterwards; Resume shows what stays held, and goes one first, then on a ramp", async ({
  page,
  stage,
  dock,
}) => {
  const runs = [];
  for (const parcel of ["one", "two", "three"]) runs.push(await dock.planning(parcel));
  const kept = await dock.planning("kept", { labels: { customs: "yes" } });
  await stage.client.pause({ labels: { customs: "yes" } }, { reason: "Customs want a look" });
  await open(page, "/holds");
  await press(page, "Pause all");
  await expect(headline(page)).toHaveText("4 of 4 paused");
  await page.getByLabel("Why did you pause?").fill("Wrong addresses");
  await press(page, "Save the reason");
  await expect(page.getByRole("button", { name: "Edit the reason" })).toBeFocused();
  await page.getByLabel("Resume by itself").selectOption({ label: "In 1 h" });
  await press(page, "Set the end time");
  await expect(page.getByText(/Its runs are released in 59 min/)).toBeVisible();

  await press(page, "Resume");
  const dialog = page.getByRole("dialog");
  await expect(dialog).toContainText(/3 runs will go on.*1 run will stay held.*Customs want a look/);
  await dialog.getByLabel("One first").check();
  await press(page, "Resume one");
  await expect(rowOf(page, runs[0])).toContainText("Running");
  await expect(headline(page)).toHaveText("3 of 3 paused, 1 released");
  const holdPath = page.url();
  await page.getByRole("link", { name: "Fleet", exact: true }).click();
  await expect(banners(page)).toContainText(/Holding someAll runs.*Wrong addresses3 of 3 paused, 1 released/);

  for (const { answer } of [...runs, kept]) answer();
  await open(page, holdPath);
  await press(page, "Resume");
  await dialog.getByLabel("On a ramp").check();
  await dialog.getByLabel("Runs a second").fill("20");
  await press(page, "Start the ramp");
  await expect(headline(page)).toHaveText("4 runs released");
  await expect(rows(page).filter({ hasText: "Completed" })).toHaveCount(3);
  await expect(rowOf(page, kept)).toContainText(/Paused.*under 1 other hold/);
  expect(dock.shipped("one", "two", "three", "kept")).toEqual([1, 1, 1, 0]);
});

test("every standing hold can be reached from the banners", async ({ page, stage }) => {
  const holds = [];
  for (const team of ["a", "b", "c", "d", "e"]) holds.push(await stage.client.pause({ labels: { team } }));
  await page.setViewportSize({ width: 375, height: 800 });
  await open(page, "/workers");
  const links = banners(page).getByRole("link");
  await expect(links).toHaveCount(1);
  await press(page, "5 standing holds");
  await expect(links).toHaveText([/team=e/, /team=d/, /team=c/, /team=b/, /team=a/]);
  await links.last().click();
  await expect(page).toHaveURL(`/holds/${holds[0].id}`);
  await expect(links).toHaveCount(1);
});

test("a run whose worker does not answer is not acknowledged, and not paused", async ({ page, dock }) => {
  const run = await dock.planning("frozen");
  await open(page, "/");
  dock.worker.freeze();
  try {
    await press(page, "Pause all");
    await expect(rowOf(page, run)).toContainText(/Pausing.*Not acknowledged by dock-1/);
    await expect(headline(page)).toHaveText("0 of 1 paused");
  } finally {
    dock.worker.thaw();
  }
  await expect(headline(page)).toHaveText("1 of 1 paused");
});

test("a paused run that then writes past the SDK is shown as in doubt, in the header too", async ({
  page,
  stage,
  dock,
}) => {
  const leak = stage.outside.stall("linger");
  await Promise.all([dock.planning("stray"), dock.planning("still")]);
  await open(page, "/");
  await press(page, "Pause all");
  const counts = page.getByRole("banner").getByText("2 paused");
  await expect(counts).toHaveText("2 paused");
  leak();
  await expect(counts).toHaveText("2 paused (1 in doubt)");
  await expect(page.getByRole("main")).toContainText("In doubt");
});

test.describe(() => {
  test.use({ timezoneId: "Asia/Kolkata" });

  test("times are in the viewer's zone, and a wrong clock does not bend the burn", async ({ page, stage, dock }) => {
    await dock.shipping("timed");
    const hold = await stage.client.pause({ all: true });
    const placedAt = Date.parse(hold.requestedAt);
    await page.clock.setSystemTime(placedAt + 3 * 86_400_000);
    await open(page, `/holds/${hold.id}`);
    await expect(page.getByText(/^Placed by/)).toContainText(
      new Date(Date.parse(hold.createdAt) + 19_800_000).toISOString().slice(11, 19),
    );

    const burn = region(page, "Progress").getByText(/^[\d.]+ s of 2 min$/);
    const spentMs = async () => 1000 * Number.parseFloat(await burn.textContent());
    for (const daysWrong of [3, -3]) {
      await page.clock.setSystemTime(Date.now() + daysWrong * 86_400_000);
      await expect.poll(spentMs).toBeGreaterThan(Date.now() - placedAt);
      await expect.poll(async () => (await spentMs()) <= Date.now() - placedAt).toBe(true);
    }
  });
});

test("one effect is held from the Holds page, and other runs finish", async ({ page, stage, dock }) => {
  await open(page, "/holds");
  await press(page, "Hold an effect");
  await page.getByRole("dialog").getByLabel("Effect", { exact: true }).fill("Ship glass");
  await page.getByRole("dialog").getByRole("button", { name: "Hold", exact: true }).click();
  await expect(headline(page)).toHaveText("Held: no run is waiting");
  await expect(page.getByText('No recent effect is named "Ship glass"')).toBeVisible();

  const glass = await stage.client.start("shipper", { parcels: ["glass"] });
  await stage.client.result((await stage.client.start("shipper", { parcels: ["wool"] })).id);
  await expect(headline(page)).toHaveText("Held: 1 run is waiting");
  expect(dock.shipped("glass", "wool")).toEqual([0, 1]);
  await open(page, "/holds");
  await expect(banners(page)).toContainText("Other work goes on");
  await stage.client.resume((await stage.client.get(glass.id)).holdIds[0]);
  await stage.client.result(glass.id);
  expect(dock.shipped("glass")).toEqual([1]);
});
