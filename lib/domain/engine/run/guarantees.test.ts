// Random histories of families of runs, judged by the sentences of docs/guarantees.md and docs/concepts.md. The facts
// that they are judged against come from `Outside`, which knows what really happened and none of the engine's rules.
import assert from "node:assert/strict";
import fc from "fast-check";
import { expect, test } from "vitest";
import { stopped } from "@/test/support/simulation/engine";
import { Fleet } from "@/test/support/simulation/fleet";

const agents = ["planner", "payer"];
const teams = ["red", "blue"];
const atWork = ["queued", "running", "resuming"];
const finished = ["completed", "failed", "killed"];
const done = { type: "done", result: "1" };
const thrown = { type: "step_failed", error: { name: "Error", message: "" }, escapedKeys: [] };

/** Each has a weight, and is given a run, an execution and a hold to act on, and a way to choose anything else. */
const actions = {
  start: [1, (fleet, { pick }) => fleet.start(pick(agents), pick(teams))],
  claim: [10, (fleet, { run }) => fleet.claim(run)],
  spawn: [4, (fleet, { execution, pick }) => execution && fleet.spawn(execution, pick(agents))],
  ask: [10, (fleet, { execution, pick }) => execution && fleet.ask(execution, pick(["idempotent", "once"]))],
  endEffect: [4, (fleet, { execution }) => execution && fleet.endEffect(execution)],
  endStep: [2, (fleet, { execution }) => execution && fleet.endStep(execution)],
  stop: [8, (fleet, { execution }) => execution?.mustPause && fleet.drainAndStop(execution)],
  handOver: [1, (fleet, { execution }) => execution && fleet.drainAndStop(execution, "handover")],
  stopWithoutDraining: [1, (fleet, { execution }) => execution && fleet.handBack(execution, stopped())],
  end: [
    1,
    (fleet, { execution, pick }) =>
      execution && fleet.handBack(execution, pick([done, thrown, { ...thrown, retryInMs: 10 }])),
  ],
  freeze: [2, (fleet, { execution }) => execution && fleet.freeze(execution)],
  crash: [2, (fleet, { execution, pick }) => execution && fleet.crash(execution, pick([true, false]))],
  hold: [
    3,
    (fleet, { run, pick }) =>
      fleet.hold(
        pick([
          { runIds: [run.id] },
          { runIds: [run.id] },
          { agent: run.agent },
          { labels: { team: run.team } },
          { all: true },
        ]),
      ),
  ],
  release: [3, (fleet, { hold }) => hold && fleet.release(hold)],
  releaseEarly: [3, (fleet, { hold, run }) => hold && fleet.releaseEarly(hold, run)],
  kill: [1, (fleet, { run, pick }) => pick([true, false]) && fleet.kill(run)],
  abortEffects: [1, (fleet, { run }) => fleet.abortEffects(run)],
  advance: [3, (fleet, { run }) => fleet.advance(run)],
  retry: [2, (fleet, { run }) => fleet.retry(run)],
  resolve: [3, (fleet, { run }) => fleet.resolve(run)],
  sync: [6, (fleet, { run }) => fleet.sync(run)],
  settleDueRuns: [4, (fleet) => fleet.settleDueRuns()],
  wait: [3, (fleet) => (fleet.engine.world.now += 7000)],
};

const action = fc.oneof(
  ...Object.entries(actions).map(([name, [weight]]) => ({ weight, arbitrary: fc.constant(name) })),
);
const histories = fc.array(fc.tuple(action, fc.noBias(fc.nat())), { maxLength: 120, size: "max" });

/** Plays a history on a parent, its child and its grandchild, all at work. `afterEach` judges every moment of it. */
function play(history, afterEach = (_fleet) => {}) {
  const fleet = new Fleet({
    answer({ type }, wasOwner) {
      assert(wasOwner || type === "revoked", "The server refuses writes under an old epoch.");
    },
    admission(run, effect, idempotencyKey) {
      assert(!fleet.outside.isHeld(run), "No run that a hold covers is admitted to a new effect.");
      assert(!effect.isRecorded, "No finished work is done again.");
      const mayHaveHappened = effect.isOpen || effect.hasLanded;
      assert(
        effect.key === "idempotent" || !mayHaveHappened,
        "An effect is done again only if it is idempotent or did not happen.",
      );
      assert(
        idempotencyKey === (effect.idempotencyKey ?? idempotencyKey),
        "Every attempt has the same idempotency key.",
      );
    },
  });
  const child = fleet.spawn(fleet.claim(fleet.start("planner", "red")), "planner");
  fleet.claim(fleet.spawn(fleet.claim(child), "payer"));

  for (const [name, number] of history) {
    // Each choice uses up some digits of the number.
    let rest = number;
    function pick(choices) {
      const choice = choices[rest % choices.length];
      rest = Math.floor(rest / Math.max(1, choices.length));
      return choice;
    }
    const { runs, executions, holds } = fleet.outside;
    actions[name][1](fleet, { run: pick(runs), execution: pick(executions), hold: pick(holds), pick });
    afterEach(fleet);
  }
  return fleet;
}

/** Lets every worker hear of the holds and obey them, and every job catch up. */
function catchUp(fleet) {
  for (const execution of [...fleet.outside.executions]) {
    fleet.send(execution, { type: "progress", progress: {} });
    if (execution.mustPause) fleet.drainAndStop(execution);
  }
  for (const run of fleet.outside.runs) fleet.sync(run);
  while (fleet.settleDueRuns());
}

const forEveryHistory = (check, numRuns) => fc.assert(fc.property(histories, check), { seed: 20_261_225, numRuns });

test("at every moment, what a run shows is true", () => {
  const seen = new Set();
  forEveryHistory((history) => {
    const [endings, stoppedPauses] = [new Map(), new Set()];
    play(history, (fleet) => {
      const { outside } = fleet;
      const shown = fleet.shown();
      for (const [run, { status, advancing, doubts, pause }] of shown) {
        assert(status === (endings.get(run) ?? status), "The first ending to commit stands.");
        if (finished.includes(status)) endings.set(run, status);
        assert(
          !(outside.isHeld(run) && atWork.includes(status) && !advancing),
          "A run goes on only when no hold covers it.",
        );
        assert(
          outside.executions.filter((each) => each.run === run && each.isOwner).length <= 1,
          "A run has one owner.",
        );
        if (!atWork.includes(status) && status !== "pausing")
          assert(!outside.isBeingExecuted(run), `No worker has a ${status} run.`);
        if (pause?.stoppedAt != null && !stoppedPauses.has(pause.id)) {
          stoppedPauses.add(pause.id);
          const isEarly = status === "pausing" && outside.familyOf(run).some((each) => outside.isBeingExecuted(each));
          assert(
            !isEarly || pause.releasedAt !== null,
            "A parent's pause is timed until its descendants have stopped.",
          );
        }
        const needsPerson =
          !outside.isBeingExecuted(run) && outside.openEffectsOf(run).some(({ key }) => key === "once");
        assert(!needsPerson || !atWork.includes(status), "If a worker dies with an effect open, the run is blocked.");
        seen.add(status);
        if (status !== "paused") continue;

        assert(outside.isHeld(run), "Only a hold keeps a run paused.");
        assert(outside.openEffectsOf(run).length === 0, "A run with an effect open is never paused.");
        for (const descendant of outside.familyOf(run).filter((other) => other !== run)) {
          const hasStopped =
            !outside.isBeingExecuted(descendant) && ![...atWork, "pausing"].includes(shown.get(descendant).status);
          assert(hasStopped, "A parent is paused only when its descendants have stopped.");
          if (outside.openEffectsOf(descendant).length === 0) continue;
          assert(doubts.length > 0 && pause.clean === false, "A doubt rises to every ancestor.");
          seen.add(`in doubt through a ${descendant.parent === run ? "child" : "grandchild"}`);
        }
      }
    });
  }, 200);
  // The histories must reach what the assertions are about.
  const inDoubt = ["in doubt through a child", "in doubt through a grandchild"];
  expect(seen).toEqual(new Set([...atWork, ...finished, "pausing", "paused", "blocked", ...inDoubt]));
});

test("nothing hangs: held runs come to a stop, and once released and repaired every run can finish", () => {
  forEveryHistory((history) => {
    const fleet = play(history);
    const { outside, engine } = fleet;
    // By then every advance has ended.
    engine.world.now += 60_000;
    catchUp(fleet);
    for (const [run, { status }] of fleet.shown()) {
      assert(status !== "pausing", "A pause ends once the workers have stopped.");
      assert(!outside.isHeld(run) || !atWork.includes(status), "A held run stops.");
    }

    for (const hold of outside.holds) fleet.release(hold);
    for (const execution of [...outside.executions]) fleet.drainAndStop(execution);
    for (const run of outside.runs) {
      fleet.resolve(run);
      fleet.retry(run);
      engine.world.now += 7000;
      const execution = fleet.claim(run);
      if (execution) fleet.handBack(execution, done);
    }
    for (const { status } of fleet.shown().values())
      assert(finished.includes(status), "Nothing keeps a run from finishing.");
  }, 200);
});

test("a transaction in which nothing happens changes nothing", () => {
  forEveryHistory((history) => {
    const { engine } = play(history);
    const ids = [...engine.stored.keys()];
    const snapshot = () => structuredClone([...engine.stored.values()].map(({ run, pause }) => [run, pause]));
    engine.transact(ids);
    const before = snapshot();
    engine.transact(ids);
    expect([snapshot(), [...engine.stored.values()].flatMap(({ changes }) => changes.events)]).toEqual([before, []]);
  }, 200);
});
