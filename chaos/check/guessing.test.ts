import { expect, test } from "vitest";
import { EvidenceIndex } from "./evidence-index";
import { checkGuessing } from "./guessing";

/** A frozen worker's attempt is given up as unknown, reconcile says no at time 10, and another worker does it. */
function breachesWhen({ landsAt, isShownAsLeak, beginsAt = 2 }) {
  const effect = { runId: "run", step: 0, key: "reconcilable", idempotencyKey: "key" };
  let lastId = 0;
  const event = (type, data) => ({
    type,
    id: ++lastId,
    at: new Date(lastId < 2 ? 1 : 8).toISOString(),
    runId: "run",
    data: { ...effect, kind: "effect", operationId: "id", ...data },
  });
  const landing = { ...effect, outcome: "landed", answered: true };
  const events = [
    event("operation.started", { label: "frozen/1" }),
    event("effect.unknown", {}),
    { ...event("run.assigned", {}), data: {} },
    event("effect.resolved", { happened: false }),
    event("operation.started", { label: "other/1" }),
    event("operation.ended", { status: "succeeded" }),
    ...(isShownAsLeak ? [{ type: "write.strayed", runId: "run", data: { leaked: true, operationId: "id" } }] : []),
  ];
  const attempts = [
    { ...landing, stepCall: "frozen/1", beganAt: beginsAt, beganOn: beginsAt, at: landsAt },
    { ...landing, stepCall: "other/1", beganAt: 11, beganOn: 11, at: 12 },
  ];
  const denials = [{ idempotencyKey: "key", at: 10 }];
  return [
    ...checkGuessing(
      new EvidenceIndex({
        events,
        attempts,
        denials,
        grants: [{ operationId: "id", passedOn: 1 }],
        runs: [],
        endedWorkers: [],
      }),
    ),
  ];
}

test("an effect that lands after reconcile said no is the stated limit, but only if it shows as a leak", () => {
  expect(breachesWhen({ landsAt: 20, isShownAsLeak: true })).toEqual([]);
  expect(breachesWhen({ landsAt: 20, isShownAsLeak: false })).toEqual([expect.stringContaining("not show as a leak")]);
});

test("a leak does not excuse repeating an effect that had landed before reconcile was asked", () => {
  expect(breachesWhen({ landsAt: 5, isShownAsLeak: true })).toEqual([expect.stringContaining("landed 2 times")]);
});

test("a leak does not excuse an effect that began after its run had a new owner", () => {
  expect(breachesWhen({ beginsAt: 15, landsAt: 20, isShownAsLeak: true })).toEqual([
    expect.stringContaining("an admission that had been given up"),
    expect.stringContaining("landed 2 times"),
  ]);
});
