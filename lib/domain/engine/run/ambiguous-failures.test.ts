import { expect, test } from "vitest";
import { intent } from "@/test/support/simulation/engine";
import { simulate } from "@/test/support/simulation/one-run";
import { resolve } from "./unknown-effects";

test("a repeat whose admission expires under a hold still goes ahead under the first attempt's key", () => {
  const run = simulate();
  const payment = (key) => ({ ...intent(key, true), label: "pay", details: '{"order":1}' });
  run.claim();
  const first = run.send(payment("first"));
  const timedOut = { outcome: { error: "null" }, maybePerformed: "It timed out", durationMs: 1 };
  run.send({ type: "effect_ended", operationId: first.operationId, ...timedOut });
  const { operationId } = run.send(payment("repeat"));
  run.hold();
  const renewed = run.send({ type: "admission_expired", operationId });
  expect(renewed).toMatchObject({ type: "admitted", idempotencyKey: first.idempotencyKey });
});

test.for([true, false])(
  "of two repeats that wait, only one takes the first attempt's key (happened: %s)",
  (happened) => {
    const run = simulate();
    const payment = (key) => ({ ...intent(key, false), label: "pay", details: '{"order":1}' });
    run.claim();
    const { operationId, idempotencyKey } = run.send(payment("first"));
    const timedOut = { outcome: { error: "null" }, maybePerformed: "It timed out", durationMs: 1 };
    run.send({ type: "effect_ended", operationId, ...timedOut });
    for (const key of ["repeat", "another"]) expect(run.send(payment(key))).toEqual({ type: "held" });
    run.stop();
    const witness = { by: "operator", name: "Ann" };
    run.change((draft) => resolve(draft, draft.operations.get(operationId), { happened, result: "1" }, witness));
    expect(run.draft.changes.events.filter(({ data }) => data.duplicate)).toHaveLength(happened ? 1 : 0);
    run.claim();
    expect(run.send(payment("repeat"))).toMatchObject(happened ? { outcome: { value: "1" } } : { idempotencyKey });
    const another = run.send(payment("another"));
    expect(another.type).toBe("admitted");
    expect(another.idempotencyKey).not.toBe(idempotencyKey);
  },
);
