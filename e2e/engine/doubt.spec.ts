import { once } from "node:events";
import { request } from "node:http";
import { setTimeout } from "node:timers/promises";
import { expect, expectAccessible, open, press, region } from "../support";
import { address, banners, headline, rowOf, test } from "../support/shipping";

test("a parent's page, its hold and the header are in doubt while its child's effect is unknown", async ({
  page,
  stage,
  dock,
}) => {
  stage.outside.stall("ship-nested");
  const parent = await stage.client.start("dispatcher", { parcels: ["nested"], address });
  await stage.outside.reached("ship-nested");
  const [child] = (await stage.api.get(`/runs?parentId=${parent.id}`)).items;
  const hold = await stage.client.pause({ runIds: [parent.id] });
  await stage.api.post("/runs/abort-effects", { runIds: [child.id] });

  await open(page, `/runs/${parent.id}`);
  const state = region(page, "State");
  await expect(state.getByRole("heading")).toContainText("Paused, in doubt");
  await expect(state).toContainText(/Child run \w+ of shipper: Nobody knows whether "Ship nested" happened/);
  await expect(state).not.toContainText("No effect is in flight");
  await expect(region(page, "Pauses")).toContainText("Not clean: in doubt");
  await expect(page.getByRole("banner")).toContainText("1 paused (1 in doubt)");
  await expect(banners(page)).toContainText("1 of 2 paused, 2 in doubt");
  await expectAccessible(page);

  await open(page, `/holds/${hold.id}`);
  await expect(headline(page)).toHaveText("1 of 2 paused, 2 in doubt");
  await expect(region(page, "Progress")).toContainText('Nobody knows whether "Ship nested" happened');
  await expect(rowOf(page, parent)).toContainText("Paused, in doubt");
  await expectAccessible(page);
  await press(page, "Resume");
  await expect(page.getByRole("dialog")).toContainText(/may not have fully stopped.*Ship nested/);

  await open(page, "/");
  await expect(rowOf(page, parent)).toContainText("Paused, in doubt");
  await expect(region(page, "Agents")).toContainText("1 paused (1 in doubt)");

  await open(page, `/runs/${parent.id}`);
  const [effect] = (await stage.client.effects(child.id)).items;
  await stage.api.post(`/runs/${child.id}/effects/${effect.id}/resolve`, { happened: true });
  await expect(state).toContainText("No effect is in flight");
  await expect(region(page, "Pauses")).not.toContainText("in doubt");
  await expect(page.getByRole("banner")).not.toContainText("in doubt");
  expect(dock.shipped("nested")).toEqual([1]);
});

test("a hold and its review have no time to spare when a run went over a smaller budget", async ({
  page,
  stage,
  dock,
}) => {
  const late = await dock.shipping("tight", { agent: "courier" });
  await dock.planning("roomy");
  const hold = await stage.client.pause({ all: true });
  await open(page, `/holds/${hold.id}`);
  await expect(region(page, "Progress")).toContainText("of courier has not stopped within its budget of 1 s");
  late.answer();
  await expect(headline(page)).toHaveText("2 of 2 paused");
  for (const [path, name] of [
    [`/holds/${hold.id}`, "Progress"],
    [`/holds/${hold.id}/review`, "Figures"],
  ]) {
    await open(page, path);
    await expect(region(page, name)).toContainText(/of courier took [\d.]+ s to stop, over its budget of 1 s/);
    await expect(region(page, name)).not.toContainText("to spare");
  }
});

test("a press of the plain form is timed from its arrival, whatever the request claims", async ({ stage }) => {
  const { url } = stage.server;
  const headers = {
    cookie: stage.cookie,
    origin: url,
    expect: "100-continue",
    "content-type": "application/x-www-form-urlencoded",
    "x-pausepoint-arrived-at": "1",
  };
  const pressedAt = performance.now();
  const press = request(`${url}/pause`, { method: "POST", headers });
  await once(press, "continue");
  await setTimeout(1000);
  const [answer] = await once(press.end(`scope=${encodeURIComponent('{"all":true}')}`), "response");
  answer.resume();
  const sawMs = performance.now() - pressedAt;
  const hold = await stage.api.get(answer.headers.location);
  await stage.clear();
  const waitedMs = Date.parse(hold.createdAt) - Date.parse(hold.requestedAt);
  expect(waitedMs).toBeGreaterThan(500);
  expect(waitedMs).toBeLessThanOrEqual(sawMs);
});
