import { expect, test } from "vitest";
import { describeAttachedShare, describeSessionEnd, wayInName } from "./attached-words";
import { burnOf } from "./burn";
import { timingOfProgress } from "./hold-time";

test("a way in that Pausepoint does not know keeps the name that its client gave", () => {
  expect(["mcp", "cron", "constructor"].map(wayInName)).toEqual(["the MCP gateway", "cron", "constructor"]);
  expect(describeSessionEnd("new cause")).toBe(describeSessionEnd(null));
});

test.each([
  [1, 1, "The run is attached"],
  [1, 9, "1 of the runs is attached"],
  [3, 9, "3 of the runs are attached"],
  [9, 9, "All the runs are attached"],
  [0, 9, undefined],
  [undefined, 9, undefined],
])("%s attached runs of %s", (attached, total, words) => {
  expect(describeAttachedShare(attached, total)?.split(":")[0]).toBe(words);
});

test("a hold's headline has a checkpoint phase only if its times are those of a worker's run", () => {
  const budget = { signalMs: 1, drainMs: 2, checkpointMs: 3 };
  const times = { budget, requestedAt: new Date(0).toISOString(), signalledAt: null, drainedAt: null, stoppedAt: null };
  const lanes = [{ run: { id: "attached", session: {} } }, { run: { id: "worker", session: null } }];
  const sharesOf = (runId, overdue, onlyAttached = false) => {
    const hold = { ...times, criticalRun: { ...times, runId, overdue } };
    return burnOf(timingOfProgress({ ...times, hold, lanes, onlyAttached }), 0).phases.map(({ shareMs }) => shareMs);
  };
  expect([sharesOf("worker", true), sharesOf("attached", false)]).toEqual([
    [1, 2, 3],
    [1, 2, 3],
  ]);
  expect([sharesOf("attached", true), sharesOf("attached", false, true)]).toEqual([[6], [6]]);
});

test("a hold whose last run to stop is attached gives its checkpoints no time of their own", () => {
  const at = (ms) => new Date(ms).toISOString();
  const isWithinDrain = (session, stoppedMs) => {
    const hold = {
      budget: { signalMs: 1, drainMs: 20, checkpointMs: 3 },
      requestedAt: at(0),
      stoppedAt: at(stoppedMs),
    };
    const timing = timingOfProgress({ hold, signalledAt: at(1), drainedAt: at(9), lanes: [{ run: { session } }] });
    return burnOf(timing, 0).phases[2].withinDrain;
  };
  expect([isWithinDrain({}, 9), isWithinDrain({}, 11), isWithinDrain(null, 9)]).toEqual([true, undefined, undefined]);
});
