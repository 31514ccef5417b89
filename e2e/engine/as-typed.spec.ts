import { expect, expectAccessible, open, press } from "../support";
import { headline, rowOf, rows, standingHolds, test } from "../support/shipping";

test("labels are taken as typed, and each value of a name can be paused", async ({ page, stage, dock }) => {
  const qa = await dock.planning("for-qa", { labels: { team: "qa" } });
  const ops = await dock.planning("for-ops", { labels: { team: "Ops" } });
  await dock.planning("for-sales", { labels: { team: "sales" } });
  await open(page, "/");
  const search = page.getByRole("searchbox");
  await search.fill(" Team = QA ");
  await expect(rows(page)).toHaveText([new RegExp(qa.name)]);
  await search.press("Enter");
  await expect(page).toHaveURL("/?label=team%3Dqa");
  await search.fill("team =ops");
  await search.press("Enter");
  await expect(page).toHaveURL("/?label=team%3Dqa&label=team%3DOps");
  await expect(rows(page)).toHaveCount(2);
  await expect(page.getByRole("button", { name: "Pause team=qa" })).toBeVisible();
  await expectAccessible(page);

  await press(page, "Pause team=Ops");
  await expect(headline(page)).toHaveText("1 of 1 paused");
  expect((await standingHolds(stage)).map(({ scope }) => scope)).toEqual([{ labels: { team: "Ops" } }]);
  for (const run of [qa, ops]) run.answer();
  await stage.client.result(qa.id);
  expect(dock.shipped("for-qa", "for-ops")).toEqual([1, 0]);
});

test("an address is taken as typed, and one that makes no sense has a way out", async ({ page, stage, dock }) => {
  const run = await dock.planning("typed-in", { labels: { team: "qa" } });
  await open(page, "/?agent=SHIPPER&status=Running&label=TEAM+%3D+qa&label=foo");
  await expect(page).toHaveURL(/agent=shipper&.*label=team%3Dqa&label=foo/);
  await expect(rowOf(page, run)).toBeVisible();
  await expect(page.getByRole("main").getByRole("alert")).toContainText('"foo" is not a label');
  await expectAccessible(page);

  await open(page, "/?hold=nonsense");
  await page.getByRole("link", { name: "Clear the filters" }).click();
  await expect(rowOf(page, run)).toBeVisible();
  await page.getByRole("searchbox").fill("nothing like it");
  await expect(rows(page)).toHaveCount(0);
  await page.getByRole("searchbox").fill(run.name.toUpperCase());
  await expect(rowOf(page, run)).toBeVisible();

  const hold = await stage.client.pause({ runIds: [run.id] });
  const short = (id: string) => id.slice(0, 8).toUpperCase();
  for (const [typed, meant] of [
    [`/runs/${short(run.id)}?log=all`, `/runs/${run.id}?log=all`],
    [`/holds/${short(hold.id)}/review`, `/holds/${hold.id}/review`],
    ["/trust/Shipper", "/trust/shipper"],
  ]) {
    const answer = await page.request.get(typed);
    expect([answer.status(), answer.url()]).toEqual([200, stage.server.url + meant]);
  }
  expect((await page.request.get(`/runs/${run.id.slice(0, 7)}`)).status()).toBe(404);
});
