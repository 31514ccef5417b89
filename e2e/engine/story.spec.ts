import { expect, expectAccessible, open, press, region } from "../support";
import { headline, rowOf, rows, test, workerFile } from "../support/shipping";

test("pause everything, kill the workers, start new ones, resume: each effect happens once", async ({
  page,
  stage: { client, outside, worker },
}) => {
  const hire = (names: string[]) => Promise.all(names.map((name) => worker(name, workerFile, { STORY: "true" })));
  const crew = await hire(["depot-1", "depot-2"]);
  const loads = ["a", "b", "c"].map((load) => [1, 2, 3].map((parcel) => `${load}${parcel}`));
  const [slowEffect, ...longCalls] = ["ship-a2", "plan-b2", "plan-c3"].map(outside.stall);
  const runs = [];
  for (const parcels of loads) runs.push(await client.start("depot", { parcels }));
  for (const name of ["ship-a2", "plan-b2", "plan-c3"]) await outside.reached(name);

  await open(page, "/");
  await expect(rows(page)).toHaveText([/Running/, /Running/, /Running/]);
  await expect(rowOf(page, runs[0])).toContainText(/1 of 3.*Ship a2/);
  await press(page, "Pause all");

  await expect(headline(page)).toHaveText("2 of 3 paused");
  const progress = region(page, "Progress");
  await expect(progress).toContainText(/\d s of 30 s/);
  await expect(progress).toContainText(/signal.*of 1 s.*drainunder way.*of 24 s.*checkpointnot begun, share 5 s/);
  await expect(rows(page).first()).toContainText(/Pausing.*Waiting on Ship a2, in flight for \d.*usually \d/);
  await expect(rowOf(page, runs[1])).toContainText(/Paused.*Stopped cleanly · 1 call aborted/);
  await expectAccessible(page);

  slowEffect();
  await expect(headline(page)).toHaveText("3 of 3 paused");
  const shipped = () => loads.map((parcels) => parcels.map((parcel) => outside.count(`ship-${parcel}`)).join(""));
  for (const each of crew) await each.kill();
  for (const answer of longCalls) answer();
  await hire(["depot-3"]);
  expect(shipped()).toEqual(["110", "100", "110"]);

  await press(page, "Resume");
  await expect(page.getByRole("dialog")).toContainText("3 runs will go on");
  await press(page, "Resume all");
  await expect(headline(page)).toHaveText("3 runs released");
  await expect(rows(page)).toHaveText([/Completed/, /Completed/, /Completed/]);
  expect(shipped()).toEqual(["111", "111", "111"]);
});
