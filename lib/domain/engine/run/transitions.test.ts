import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { settingsOf } from "@/lib/domain/engine/model/budget";
import { Presence } from "@/lib/domain/engine/model/presence";
import { applyItems } from "@/lib/domain/engine/run/items/apply";
import { toRunSummary } from "@/lib/domain/engine/views/run";
import { refOf, systemActor } from "@/lib/domain/shared/actors";
import { block } from "./blockers";
import { createRun } from "./create";
import { enforceDeadlines } from "./deadlines";
import { RunDraft } from "./draft";
import { kill } from "./finish";
import { followHolds } from "./follow-holds";
import { effectsInFlight } from "./journal";
import { abortEffects, assign, revoke } from "./ownership";
import { advance, retry, rewind } from "./repair";
import { settle } from "./settle";
import { statusOf } from "./status";
import { resolve } from "./unknown-effects";

const actor = refOf(systemActor);
const worker = {
  id: "worker",
  name: "worker",
  build: null,
  agents: [{ name: "agent", version: 1 }],
  actor: systemActor,
  admissionMs: 6000,
};

/** One run on a clock that the test sets. Each `change` is one transaction. */
function simulate() {
  const world = { now: 0, holds: [], targetMs: 30_000, agents: [], settingsOf: () => settingsOf(undefined, 30_000) };
  let draft = createRun(world, {
    id: "run",
    agent: "agent",
    input: "null",
    labels: {},
    isDrill: false,
    startedBy: actor,
  });
  let holdCount = 0;
  const failedResumes = [];
  settle(draft);

  function change(work = (_draft) => {}) {
    const next = new RunDraft(draft.run, world);
    next.pause = draft.pause;
    for (const [id, operation] of draft.operations) next.operations.set(id, operation);
    for (const [name, text] of [...draft.storedPayloads, ...draft.changes.payloads])
      next.storedPayloads.set(name, text);
    draft = next;
    followHolds(draft);
    const result = work(draft);
    settle(draft);
    failedResumes.push(...draft.changes.failedResumes.map(({ cause }) => cause));
    return result;
  }
  const send = (item, epoch = draft.run.epoch) =>
    change(
      () => applyItems(draft, worker, { runId: "run", epoch, firstSeq: draft.run.seq + 1, items: [item] }).answers[0],
    );

  return {
    world,
    failedResumes,
    change,
    send,
    get draft() {
      return draft;
    },
    summary: () => toRunSummary(draft.run, draft.pause, world, new Map()),
    pass(ms) {
      world.now += ms;
    },
    /** Commits a hold without letting it reach the run's row. */
    hold: () =>
      void world.holds.push({ id: `hold ${holdCount++}`, scope: { all: true }, createdAt: world.now, synced: false }),
    release() {
      world.holds.shift();
      change();
    },
    claim: () =>
      change(({ run, isHeld, openPause }) => {
        if (run.readyAt !== null && run.readyAt <= world.now && !isHeld && !openPause) assign(draft, worker);
      }),
    stop: (cause = "pause") =>
      send({ type: "stopped", cause, abortedCalls: 0, abortedCallMs: 0, sinceSignalMs: 0, drainMs: 0 }),
  };
}

const intent = (key, idempotent = false) => ({
  type: "effect_intent",
  key,
  kind: "effect",
  idempotent,
  reconcilable: false,
});
const nap = { type: "wait", key: "nap", kind: "sleep", timeoutMs: 30_000 };

describe("the status", () => {
  const names = ["owned", "parked", "held", "pauseOpen", "descendantsActive", "blocked", "awaitingProof"];
  const everyCase = Array.from({ length: 2 ** names.length }, (_, bits) =>
    Object.fromEntries(names.map((name, at) => [name, Boolean(bits & (1 << at))])),
  );

  test("is paused exactly when a hold stands and nothing is left running, pending or in the way", () => {
    for (const facts of everyCase) {
      const isQuiet = !facts.owned && !facts.pauseOpen && !facts.descendantsActive && !facts.blocked;
      expect(statusOf(facts) === "paused", JSON.stringify(facts)).toBe(facts.held && isQuiet);
    }
  });

  test("under a hold is never one that says the run goes on", () => {
    expect(new Set(everyCase.filter(({ held }) => held).map(statusOf))).toEqual(
      new Set(["pausing", "paused", "blocked"]),
    );
  });

  test("reads as pausing from the hold's commit, before the row is reached, and the budget burns from then", () => {
    const run = simulate();
    run.claim();
    run.pass(100);
    run.hold();
    expect([run.draft.run.status, run.summary().status]).toEqual(["running", "pausing"]);
    run.pass(700);
    expect(run.send(intent("pay"))).toEqual({ type: "held" });
    expect(run.draft.pause.requestedAt).toBe(100);
  });

  test("shows a run that no worker takes as overdue", () => {
    const run = simulate();
    run.pass(30_000);
    expect(run.summary().overdue).toBeNull();
    run.pass(1);
    expect(run.summary().overdue.cause).toContain("No connected worker");
  });
});

describe("a sleep", () => {
  test.each([["on its worker"], ["parked"]])("paused %s for 60 s with 10 s left has 10 s left", (where) => {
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

  test("does not run out under a hold that its worker has not heard of", () => {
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

  test("that ran out just before the hold is over", () => {
    const run = simulate();
    run.claim();
    run.send(nap);
    run.pass(30_000);
    run.hold();
    expect(run.send({ type: "wait_elapsed", key: "nap" }).type).toBe("settled");
  });

  test("that is parked puts its run back in the queue when it is due", () => {
    const run = simulate();
    run.claim();
    run.send(nap);
    run.pass(1000);
    run.stop("park");
    expect(run.draft.run).toMatchObject({ status: "running", workerId: null, readyAt: 30_000, workingSince: null });
  });
});

describe("an outage", () => {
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

  test.each(offsets)("that ends %i ms from a resume's deadline gives the resume its time again", (offsetMs) => {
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

  test.each(offsets)("that ends %i ms from the end of a drain leaves the worker time to report", (offsetMs) => {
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
  ])("that never happens leaves a run %s for %i ms and no longer", (status, deadline, begin) => {
    const run = begin();
    const serve = watch(run);
    serve(deadline - 100);
    expect(run.draft.run.status).toBe(status);
    // Another transaction gets there first, and must leave the deadline due.
    run.change();
    serve(deadline);
    expect(run.draft.run.status).toBe("blocked");
  });

  test("of the database counts, however short", () => {
    const presence = new Presence(2000);
    expect([presence.backSince(100), presence.backSince(300)]).toEqual([100, 100]);
    presence.interrupt();
    expect(presence.backSince(500)).toBe(500);
  });
});

test.each(["lease", "release"])("going back leaves no unknown %s for the step to be refused over", (kind) => {
  const run = simulate();
  run.claim();
  run.send({ type: "checkpoint", cause: "init", state: "0", version: 1 });
  run.send({ ...intent("lock", true), kind });
  run.hold();
  run.change((draft) => revoke(draft, "lost", ""));
  expect(run.draft.run.status).toBe("paused");

  const target = { number: 1, step: 0, version: 1, sizeBytes: 1, chainLinks: 0, chainBytes: 1 };
  run.change((draft) => rewind(draft, target, { leaseIds: [], repeatedEffects: 0, reason: null, actor }));
  run.release();
  run.pass(worker.admissionMs);
  run.claim();
  expect(run.send({ type: "checkpoint", cause: "step", state: "1", version: 1 })).toEqual({ type: "ok" });
});

test("no order of events admits an effect under a hold or twice, or calls a run paused that is not", () => {
  const key = fc.constantFrom("a", "b");
  const event = fc.oneof(
    { weight: 6, arbitrary: fc.tuple(fc.constantFrom("claim", "intent", "end"), key) },
    { weight: 3, arbitrary: fc.tuple(fc.constantFrom("hold", "release", "stop", "checkpoint", "wait"), key) },
    {
      weight: 2,
      arbitrary: fc.tuple(
        fc.constantFrom("lose", "abort", "throw", "late", "resolve", "advance", "retry", "handover"),
        key,
      ),
    },
    { weight: 1, arbitrary: fc.tuple(fc.constantFrom("wait", "wait", "wait", "kill"), key) },
  );
  const seen = new Set();

  fc.assert(
    fc.property(fc.array(event, { minLength: 40, maxLength: 80 }), (events) => {
      const run = simulate();
      run.claim();
      run.send({ type: "checkpoint", cause: "init", state: "0", version: 1 });
      const admitted = new Map();
      const running = [];

      function end(at) {
        const [effect] = running.splice(at, 1);
        if (effect)
          run.send(
            { type: "effect_ended", operationId: effect.operationId, outcome: { value: "1" }, durationMs: 1 },
            effect.epoch,
          );
      }
      const actions = {
        claim: run.claim,
        hold: run.hold,
        release: run.release,
        stop: () => run.stop(),
        handover: () => run.stop("handover"),
        wait: () => run.pass(20_000),
        end: () => end(-1),
        late: () => end(0),
        intent(key) {
          const answer = run.send(intent(key));
          if (answer.type !== "admitted") return;
          expect(run.world.holds).toEqual([]);
          expect(admitted.has(answer.idempotencyKey)).toBe(false);
          admitted.set(answer.idempotencyKey, true);
          running.push({ ...answer, epoch: run.draft.run.epoch });
        },
        checkpoint: () => run.send({ type: "checkpoint", cause: "step", state: "0", version: 1 }),
        throw: (key) =>
          run.send({ type: "step_failed", error: { name: "Error", message: "" }, escapedKeys: [key], retryInMs: 10 }),
        lose: () => run.change((draft) => revoke(draft, "lost", "")),
        abort: () => run.change((draft) => draft.openPause && effectsInFlight(draft).length > 0 && abortEffects(draft)),
        kill: () =>
          run.change((draft) => draft.run.finishedAt === null && kill(draft, { reason: "", actor, withRunId: null })),
        advance: () => run.change((draft) => draft.run.status === "paused" && advance(draft, actor)),
        retry: () => run.change((draft) => draft.run.status === "blocked" && retry(draft, null, actor)),
        resolve: () =>
          run.change((draft) => {
            for (const effect of draft.operationsThatAre("unknown"))
              resolve(draft, effect, { happened: true, result: "1" }, { by: "operator", name: "" });
          }),
      };

      for (const [name, key] of events) {
        actions[name](key);
        run.change();
        const { draft } = run;
        seen.add(draft.run.status);
        if (draft.run.status === "paused") {
          expect(draft.run.workerId).toBeNull();
          expect([...draft.operationsThatAre("in_flight"), ...draft.operationsThatAre("unknown")]).toEqual([]);
        }
        if (draft.run.status === "queued") expect(draft.run.readyAt).not.toBeNull();

        const settled = structuredClone([draft.run, draft.pause]);
        run.change();
        expect([run.draft.run, run.draft.pause, run.draft.changes.events]).toEqual([...settled, []]);
      }
    }),
    { seed: 20_261_225, numRuns: 200 },
  );
  expect([...seen].sort()).toEqual(["blocked", "killed", "paused", "pausing", "queued", "resuming", "running"]);
});

test("an item that arrives again, at any later time and under any old epoch, changes nothing", () => {
  const key = fc.constantFrom("a", "b");
  const item = fc.oneof(
    key.map((key) => intent(key, key === "a")),
    key.map((key) => ({ type: "call_ended", key: `think ${key}`, outcome: { value: "1" }, durationMs: 1 })),
    fc.constantFrom(
      { type: "checkpoint", cause: "step", state: "0", version: 1 },
      { type: "stopped", cause: "handover", abortedCalls: 0, abortedCallMs: 0, sinceSignalMs: 0, drainMs: 0 },
      { type: "step_failed", error: { name: "Error", message: "" }, escapedKeys: [], retryInMs: 0 },
      nap,
    ),
  );
  const event = fc.oneof(item, fc.constantFrom("end", "end", "end", "hold", "release", "release", "lose"));
  const repeated = new Set();

  fc.assert(
    fc.property(fc.array(fc.tuple(event, fc.nat()), { minLength: 30, maxLength: 50 }), (events) => {
      const run = simulate();
      const committed = [];
      const deliver = (batch) => run.change((draft) => applyItems(draft, worker, batch).answers[0]);
      function send(item) {
        const { epoch, seq } = run.draft.run;
        const batch = { runId: "run", epoch, firstSeq: seq + 1, items: [item] };
        const answer = deliver(batch);
        if (answer.type === "revoked" || answer.type === "refused") return;
        committed.push(batch);
        if (run.draft.run.workerId !== null) expect(deliver(batch)).toEqual(answer);
      }
      const actions = {
        hold: run.hold,
        release: run.release,
        lose: () => run.change((draft) => revoke(draft, "lost", "")),
        end() {
          for (const { id } of effectsInFlight(run.draft))
            send({ type: "effect_ended", operationId: id, outcome: { value: "1" }, durationMs: 1 });
        },
      };
      run.claim();
      send({ type: "checkpoint", cause: "init", state: "0", version: 1 });

      for (const [event, choice] of events) {
        if (typeof event === "string") actions[event]();
        else send(event);
        run.change((draft) => draft.run.status === "blocked" && retry(draft, null, actor));
        run.claim();

        const snapshot = () => structuredClone([run.draft.run, run.draft.pause, run.draft.operations]);
        const [before, again] = [snapshot(), committed[choice % committed.length]];
        deliver(again);
        expect([snapshot(), run.draft.changes.events]).toEqual([before, []]);
        repeated.add(`${again.items[0].type} ${again.epoch < run.draft.run.epoch}`);
      }
    }),
    { seed: 20_261_225, numRuns: 100 },
  );
  // Each of the seven types, under the present epoch and under an old one.
  expect(repeated.size).toBe(14);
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

test.each([
  ["the paused step", "failed", 1],
  ["a later step", "succeeded", 0],
])("a mismatch that shows after a new call, in %s, leaves the resume %s", (_, resumeOutcome, recorded) => {
  const run = simulate();
  run.claim();
  run.hold();
  run.stop();
  run.release();
  run.claim();
  run.send({ type: "call_started", key: "plan" });
  expect(run.draft.pause.resumeOutcome).toBe("succeeded");
  if (recorded === 0) run.change((draft) => draft.run.step++);
  run.send({ type: "blocked", code: "journal_mismatch", message: "The step no longer asks for it." });
  expect(run.draft.pause.resumeOutcome).toBe(resumeOutcome);
  expect(run.draft.changes.failedResumes).toHaveLength(recorded);
});

test("a resume owes its replay until an operation comes that is not marked as replaying", () => {
  const run = simulate();
  run.hold();
  run.change();
  run.release();
  run.claim();
  run.send({ type: "call_started", key: "plan", replaying: true });
  run.send({ ...nap, replaying: true });
  expect(run.draft.pause).toMatchObject({ resumeOutcome: "succeeded", replayOwed: true });
  run.send(intent("pay"));
  expect(run.draft.pause.replayOwed).toBe(false);
});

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
    run.claim();
    expect(run.send(payment("repeat"))).toMatchObject(happened ? { outcome: { value: "1" } } : { idempotencyKey });
    const another = run.send(payment("another"));
    expect(another.type).toBe("admitted");
    expect(another.idempotencyKey).not.toBe(idempotencyKey);
  },
);

describe("a resume", () => {
  const blockBy = (code) => (draft) => block(draft, { code, message: code });
  const mismatch = { type: "blocked", code: "journal_mismatch", message: "It took another path." };
  const withNoWorkerSince = (at) => (draft) => {
    draft.noWorkerSince = at;
  };
  function paused() {
    const run = simulate();
    run.claim();
    run.hold();
    run.stop();
    return run;
  }

  test("of a run that was blocked under the hold fails at the release, once", () => {
    const run = paused();
    run.change(blockBy("lease_lost"));
    expect(run.failedResumes).toEqual([]);
    run.release();
    run.change(settle);
    run.change(blockBy("version_unsupported"));
    run.hold();
    run.change();
    run.release();
    expect(run.failedResumes).toEqual(["lease_lost"]);
  });

  test("fails when the pause left an effect that needs a person, and not when it can be done again", () => {
    const causesWith = (idempotent) => {
      const run = simulate();
      run.claim();
      run.send(intent("pay", idempotent));
      run.hold();
      run.change((draft) => revoke(draft, "lost", "Its worker went silent."));
      run.release();
      return run.failedResumes;
    };
    expect([causesWith(false), causesWith(true)]).toEqual([["effect_unknown"], []]);
  });

  test("fails again each time that a worker takes the run and it does not come back", () => {
    const run = paused();
    run.release();
    run.claim();
    run.send(mismatch);
    run.change((draft) => retry(draft, null, actor));
    run.claim();
    run.send({ type: "effect_ended", operationId: "never begun", outcome: { value: "null" }, durationMs: 0 });
    run.change((draft) => retry(draft, null, actor));
    run.claim();
    run.send({ type: "step_failed", error: { name: "Error", message: "It threw." }, escapedKeys: [] });
    run.change();
    expect(run.failedResumes).toEqual(["journal_mismatch", "write_refused", "step_failed"]);
    expect(run.draft.pause).toMatchObject({ resumeOutcome: "failed", resumeFailure: mismatch.message });
  });

  test("fails during an advance, although that puts the run back under its hold", () => {
    const run = paused();
    run.change((draft) => advance(draft, actor));
    run.claim();
    run.send(mismatch);
    expect([run.failedResumes, run.draft.run.status]).toEqual([["journal_mismatch"], "blocked"]);
  });

  test("fails once no worker has been there for its time-out, and the run stays in the queue", () => {
    const run = paused();
    run.release();
    run.pass(600_000);
    run.change();
    run.change(withNoWorkerSince(570_001));
    expect(run.failedResumes).toEqual([]);
    run.change(withNoWorkerSince(570_000));
    run.change(withNoWorkerSince(570_000));
    expect([run.failedResumes, run.draft.run.status]).toEqual([["no_worker"], "queued"]);
  });

  test("does not fail of a restored backup, a kill, or a blocker from before the pause", () => {
    const [restored, killed, blocked] = [paused(), paused(), simulate()];
    restored.change(blockBy("restored"));
    restored.release();
    killed.release();
    killed.change((draft) => kill(draft, { reason: "enough", actor, withRunId: null }));
    blocked.change(blockBy("lease_lost"));
    blocked.hold();
    blocked.change();
    blocked.release();
    expect([restored, killed, blocked].flatMap(({ failedResumes }) => failedResumes)).toEqual([]);
  });
});
