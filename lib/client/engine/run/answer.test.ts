import { expect, test } from "vitest";
import { adviceFor } from "@/lib/domain/engine/ways/advice";
import { runStatuses } from "@/sdk/src/protocol";
import { answerFor } from "./answer";

const run = (fields) => ({
  agent: "a",
  step: 3,
  inFlight: [],
  blockers: [],
  doubts: [],
  pause: null,
  overdue: null,
  failures: 1,
  ...fields,
});

test("only a paused run is called paused", () => {
  const stopped = { phase: null, clean: true, outcome: "clean" };
  const saysPaused = runStatuses.filter((status) =>
    /paused/i.test(Object.values(answerFor(run({ status, pause: stopped }))).join()),
  );
  expect(saysPaused).toEqual(["paused"]);
});

test("a pause is not acknowledged until its worker answers", () => {
  for (const pause of [null, { phase: "signal" }]) {
    expect(answerFor(run({ status: "pausing", pause })).state).toBe("Pausing: not acknowledged");
  }
  const draining = answerFor(run({ status: "pausing", pause: { phase: "drain", waitingOn: "untracked_code" } }));
  expect(draining).toMatchObject({ state: "Pausing", why: expect.stringContaining("code outside any call or effect") });
});

test("a stop whose effects were aborted is not clean", () => {
  expect(answerFor(run({ status: "paused", pause: { clean: false } })).state).toBe("Paused, not clean");
});

test("a stop that is in doubt does not claim that nothing is in flight", () => {
  const { state, why } = answerFor(run({ status: "paused", pause: { clean: false }, doubts: [{ kind: "leak" }] }));
  expect(state).toBe("Paused, in doubt");
  expect(why).not.toContain("No effect is in flight");
});

test("nothing that is said of an attached run needs a worker, a step or a checkpoint", () => {
  const situations = [{}, { overdue: { cause: "" } }, { heldEffects: 1 }, { doubts: [{ kind: "leak" }] }];
  for (const status of ["running", "pausing", "paused", "blocked", "completed", "killed"]) {
    for (const fields of situations) {
      const attached = run({ status, kind: "attached", session: { endedBy: "silence" }, holdIds: ["h"], ...fields });
      const words = Object.values(answerFor(attached, adviceFor(attached))).join();
      expect(words.replace("no checkpoint", "")).not.toMatch(/worker|\bstep|checkpoint|saved|abort|advance|result/i);
    }
  }
});
