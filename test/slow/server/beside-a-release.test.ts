import { expect, onTestFinished, test } from "vitest";
import { commandOf, recordedVersions } from "@/test/compatibility/versions";
import { startFixtureWorker } from "@/test/fixtures/workers.test-support";
import { apiOf } from "@/test/support/api";
import { createDatabase } from "@/test/support/database";
import { startOutside } from "@/test/support/outside";
import { startServer } from "@/test/support/server";
import { waitFor } from "@/test/support/wait";

// The upgrade from 0.1.0 has two steps, and upgrade.test.ts takes both.
const versions = recordedVersions().filter((version) => version !== "0.1.0");

test.each(versions)("a server of %s and the present one share a database, and each other's holds", async (version) => {
  const database = await createDatabase("postgres", { empty: true });
  const old = await startServer({ database, command: commandOf(version) });
  onTestFinished(() => old.kill());
  const [current, outside] = [await startServer({ database }), await startOutside()];
  const worker = await startFixtureWorker(old, outside);
  onTestFinished(async () => {
    await worker.kill();
    await current.kill();
    outside.close();
  });
  const [onOld, onCurrent] = [apiOf(old), apiOf(current)];

  const answer = outside.stall("review both");
  const { id } = await onCurrent.post("/runs", { agent: "fixture.buyer", input: "both" });
  const until = (api, status: string) =>
    waitFor(`the run to be ${status}`, async () => (await api.get(`/runs/${id}`)).status === status);
  await outside.reached("review both");
  const hold = await onCurrent.post("/holds", { scope: { all: true } });
  for (const api of [onOld, onCurrent]) await until(api, "paused");
  answer();
  await onOld.post(`/holds/${hold.id}/release`);
  await until(onCurrent, "completed");
  expect(["pay both", "mail both"].map(outside.count)).toEqual([1, 1]);
});
