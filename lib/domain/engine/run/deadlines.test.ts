import { expect, test } from "vitest";
import { settingsOf } from "@/lib/domain/engine/model/budget";
import { Presence } from "@/lib/domain/engine/model/presence";
import { intent } from "@/test/support/simulation/engine";
import { simulate } from "@/test/support/simulation/one-run";
import { enforceDeadlines } from "./deadlines";
import { effectsInFlight } from "./journal";

/** A server that reviews the run when it is due, as the job does, except while it is away. */
function watch(run) {
  const presence = new Presence(2000);
  presence.backSince(0);
  return (untilMs) => {
    for (; run.world.now <= untilMs; run.pass(100)) {
      const backAt = presence.backSince(run.world.now);
      if ((run.draft.run.recheckAt ?? Infinity) <= run.world.now)
        run.change((draft) => enforceDeadlines(draft, backAt));
    }
  };
}
function resuming() {
  const run = simulate();
  run.hold();
  run.change();
  run.release();
  run.claim();
  return run;
}
function draining() {
  const run = simulate();
  run.world.settingsOf = () => ({ ...settingsOf(undefined, 30_000), overrun: "abort" });
  run.claim();
  run.send(intent("pay"));
  run.hold();
  run.change();
  return run;
}
const offsets = [-500, 0, 1000, 600_000];

test.each(offsets)("an outage that ends %i ms from a resume's deadline gives the resume its time again", (offsetMs) => {
  const run = resuming();
  const serve = watch(run);
  const backAt = 30_000 + offsetMs;
  run.pass(backAt);
  run.change();
  serve(backAt + 34_900);
  expect(run.draft.run.status).toBe("resuming");
  serve(backAt + 35_000);
  expect(run.draft.run.blockers).toMatchObject([{ code: "resume_failed" }]);
});

test.each(offsets)("an outage that ends %i ms from the end of a drain leaves the worker time to report", (offsetMs) => {
  const run = draining();
  const serve = watch(run);
  const backAt = 25_000 + offsetMs;
  run.pass(backAt);
  run.change();
  serve(backAt + 4900);
  expect(effectsInFlight(run.draft)).toHaveLength(1);
  serve(backAt + 5000);
  expect(run.draft.run.blockers).toMatchObject([{ code: "effect_unknown" }]);
});

test.each([
  ["resuming", 30_000, resuming],
  ["pausing", 25_000, draining],
])("an outage that never happens leaves a run %s for %i ms and no longer", (status, deadline, begin) => {
  const run = begin();
  const serve = watch(run);
  serve(deadline - 100);
  expect(run.draft.run.status).toBe(status);
  // Another transaction gets there first, and must leave the deadline due.
  run.change();
  serve(deadline);
  expect(run.draft.run.status).toBe("blocked");
});

test("an outage of the database counts, however short", () => {
  const presence = new Presence(2000);
  expect([presence.backSince(100), presence.backSince(300)]).toEqual([100, 100]);
  presence.interrupt();
  expect(presence.backSince(500)).toBe(500);
});
