import { expect, test } from "vitest";
import { intent, worker } from "@/test/support/simulation/engine";
import { simulate } from "@/test/support/simulation/one-run";
import { applyItems } from "./items/apply";

test("the status reads as pausing from the hold's commit, before the row is reached, and the budget burns from then", () => {
  const run = simulate();
  run.claim();
  run.pass(100);
  run.hold();
  expect([run.draft.run.status, run.summary().status]).toEqual(["running", "pausing"]);
  run.pass(700);
  expect(run.send(intent("pay"))).toEqual({ type: "held" });
  expect(run.draft.pause.requestedAt).toBe(100);
});

test("the status shows a run that no worker takes as overdue", () => {
  const run = simulate();
  run.pass(30_000);
  expect(run.summary().overdue).toBeNull();
  run.pass(1);
  expect(run.summary().overdue.cause).toContain("No connected worker");
});

test("the time that a stop waits in the server counts towards the checkpoint, not the signal", () => {
  const sim = simulate();
  sim.claim();
  sim.hold();
  sim.change();
  sim.pass(500);
  const stopped = {
    type: "stopped",
    cause: "pause",
    abortedCalls: 0,
    abortedCallMs: 0,
    sinceSignalMs: 90,
    drainMs: 90,
  };
  sim.change((draft) => {
    draft.reportAgeMs = 400;
    applyItems(draft, worker, { runId: "run", epoch: draft.run.epoch, firstSeq: 1, items: [stopped] });
  });
  expect(sim.draft.pause).toMatchObject({ requestedAt: 0, signalledAt: 10, drainedAt: 100, stoppedAt: 500 });
});
