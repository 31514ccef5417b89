import { expect, test } from "vitest";
import { nap, simulate } from "@/test/support/simulation/one-run";

test.each([["on its worker"], ["parked"]])("a sleep paused %s for 60 s with 10 s left has 10 s left", (where) => {
  const run = simulate();
  run.claim();
  run.send(nap);
  if (where === "parked") run.stop("park");
  run.pass(20_000);
  run.hold();
  if (where === "parked") run.change();
  else run.stop();
  expect(run.draft.run.status).toBe("paused");

  run.pass(60_000);
  run.release();
  run.pass(5000);
  run.claim();
  expect(run.send(nap)).toEqual({ type: "pending", remainingMs: 10_000 });
});

test("a sleep does not run out under a hold that its worker has not heard of", () => {
  const run = simulate();
  run.claim();
  run.send(nap);
  run.pass(20_000);
  run.hold();
  run.pass(10_000);
  expect(run.send({ type: "wait_elapsed", key: "nap" })).toEqual({ type: "pending", remainingMs: 10_000 });
  run.stop();
  run.release();
  run.claim();
  expect(run.send(nap)).toEqual({ type: "pending", remainingMs: 10_000 });
});

test("a sleep that ran out just before the hold is over", () => {
  const run = simulate();
  run.claim();
  run.send(nap);
  run.pass(30_000);
  run.hold();
  expect(run.send({ type: "wait_elapsed", key: "nap" }).type).toBe("settled");
});

test("a sleep that is parked puts its run back in the queue when it is due", () => {
  const run = simulate();
  run.claim();
  run.send(nap);
  run.pass(1000);
  run.stop("park");
  expect(run.draft.run).toMatchObject({ status: "running", workerId: null, readyAt: 30_000, workingSince: null });
});
