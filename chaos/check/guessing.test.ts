import { expect, test } from "vitest";
import { CaseFile } from "./case-file";
import { checkGuessing } from "./guessing";

/** A frozen worker's attempt is given up as unknown, reconcile says no at time 10, and another worker does it. */
function breachesWhen({ landsAt, isShownAsLeak }) {
  const effect = { runId: "run", step: 0, key: "reconcilable", idempotencyKey: "key" };
  const event = (type, data) => ({
    type,
    runId: "run",
    data: { ...effect, kind: "effect", operationId: "id", ...data },
  });
  const landing = { ...effect, outcome: "landed", answered: true };
  const events = [
    event("operation.started", { label: "frozen/1" }),
    event("effect.unknown", {}),
    event("effect.resolved", { happened: false }),
    event("operation.started", { label: "other/1" }),
    event("operation.ended", { status: "succeeded" }),
    ...(isShownAsLeak ? [{ type: "write.strayed", runId: "run", data: { leaked: true, operationId: "id" } }] : []),
  ];
  const attempts = [
    { ...landing, entry: "frozen/1", askedAt: 1, at: landsAt },
    { ...landing, entry: "other/1", askedAt: 9, at: 12 },
  ];
  const denials = [{ idempotencyKey: "key", at: 10 }];
  return [...checkGuessing(new CaseFile({ events, attempts, denials, runs: [], endedWorkers: [] }))];
}

test("an effect that lands after reconcile said no is the stated limit, but only if it shows as a leak", () => {
  expect(breachesWhen({ landsAt: 20, isShownAsLeak: true })).toEqual([]);
  expect(breachesWhen({ landsAt: 20, isShownAsLeak: false })).toEqual([expect.stringContaining("not show as a leak")]);
});

test("a leak does not excuse repeating an effect that had landed before reconcile was asked", () => {
  expect(breachesWhen({ landsAt: 5, isShownAsLeak: true })).toEqual([expect.stringContaining("landed 2 times")]);
});
