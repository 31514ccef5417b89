import { factsByRun } from "@/lib/domain/engine/model/doubt";
import { enforceDeadlines } from "@/lib/domain/engine/run/deadlines";
import { kill } from "@/lib/domain/engine/run/finish";
import { applyItems } from "@/lib/domain/engine/run/items/apply";
import { abortEffects, revoke } from "@/lib/domain/engine/run/ownership";
import { advance, retry } from "@/lib/domain/engine/run/repair";
import { isUnknown, resolve } from "@/lib/domain/engine/run/unknown-effects";
import { toRunSummary } from "@/lib/domain/engine/views/run";
import { decode } from "@/sdk/src/protocol";
import { actor, claim, intent, simulateEngine, stopped, worker } from "./engine";
import { Outside } from "./outside";

const idsOf = (runs) => runs.map(({ id }) => id);

/**
 * Families of runs, with what their workers, an operator and the server's jobs can do to them. Each action is a
 * transaction that locks the runs that the real service locks, and it notes in `outside` what really happened.
 */
export class Fleet {
  readonly outside = new Outside();
  private readonly nudged = new Set<string>();
  private holdCount = 0;
  readonly engine = simulateEngine(({ changes }) => {
    for (const id of changes.nudges) this.nudged.add(id);
    for (const { message } of changes.signals.filter(({ message }) => message.type === "revoke")) {
      const told = this.outside.executions.find(
        ({ run, epoch }) => run.id === message.runId && epoch === message.epoch,
      );
      if (told) told.isOwner = false;
    }
  });

  /** `judge` sees each answer, and each admission, before `outside` notes what follows from it. */
  constructor(
    private readonly judge: {
      answer(answer, wasOwner: boolean): void;
      admission(run, effect, idempotencyKey: string): void;
    },
  ) {}

  /** Each run as the API shows it. */
  shown() {
    const { stored, world } = this.engine;
    const unknown = [...stored.values()].flatMap(({ run, operations }) =>
      [...operations.values()]
        .filter(isUnknown)
        .map(({ id, key }) => ({ id, subject: key, runId: run.id, agent: run.agent, ancestorIds: run.ancestorIds })),
    );
    const facts = factsByRun(unknown.map((fact) => ({ ...fact, kind: "unknown_effect", from: 0, to: null })));
    const summaryOf = ({ run, pause }) => toRunSummary(run, pause, world, facts);
    return new Map(this.outside.runs.map((run) => [run, summaryOf(stored.get(run.id))]));
  }

  // What a worker does.

  claim(run) {
    if (!this.engine.transact([run.id], claim)) return undefined;
    const { epoch, step, version } = this.engine.stored.get(run.id).run;
    const execution = { run, epoch, step, seq: 0, isOwner: true, mustPause: false, attempts: [] };
    this.outside.executions.push(execution);
    if (version === null) this.send(execution, { type: "checkpoint", cause: "init", state: "0", version: 1 });
    return execution;
  }

  send(execution, item) {
    const wasOwner = execution.isOwner;
    const batch = { runId: execution.run.id, epoch: execution.epoch, firstSeq: ++execution.seq, items: [item] };
    const { answers, pause } = this.engine.transact([batch.runId], (draft) => applyItems(draft, worker, batch));
    this.judge.answer(answers[0], wasOwner);
    execution.mustPause ||= pause;
    return answers[0];
  }

  ask(execution, key: "idempotent" | "once") {
    const effect = this.outside.effectOf(execution, key);
    if (execution.attempts.some((attempt) => attempt.effect === effect)) return;
    const { type, operationId, idempotencyKey } = this.send(execution, intent(key, key === "idempotent"));
    if (type !== "admitted") return;
    this.judge.admission(execution.run, effect, idempotencyKey);
    Object.assign(effect, { isOpen: true, idempotencyKey, operationId });
    execution.attempts.push({ effect, operationId });
  }

  endEffect(execution) {
    const { effect, operationId } = execution.attempts.shift() ?? {};
    if (!effect) return;
    const answer = this.send(execution, { type: "effect_ended", operationId, outcome: { value: "1" }, durationMs: 1 });
    Object.assign(effect, {
      isOpen: false,
      hasLanded: true,
      isRecorded: effect.isRecorded || answer.type === "settled",
    });
  }

  spawn(execution, agent: string) {
    const { run: parent } = execution;
    const { outcome } = this.send(execution, {
      type: "spawn",
      key: `child ${this.outside.runs.length}`,
      agent,
      input: "null",
    });
    if (!outcome) return undefined;
    this.outside.runs.push({ id: decode(outcome.value), agent, team: parent.team, parent });
    return this.outside.runs.at(-1);
  }

  endStep(execution) {
    if (this.send(execution, { type: "checkpoint", cause: "step", state: "0", version: 1 }).type === "ok")
      execution.step++;
  }

  /** Sends an item with which the worker hands the run back. */
  handBack(execution, item) {
    if (this.send(execution, item).type === "ok") execution.isOwner = false;
    this.outside.executions = this.outside.executions.filter(
      (each) => each.isOwner || each.attempts.length > 0 || each !== execution,
    );
  }

  drainAndStop(execution, cause = "pause") {
    while (execution.attempts.length > 0) this.endEffect(execution);
    this.handBack(execution, stopped(cause));
  }

  /** The server gives up on the worker, which is only frozen: it may wake, and its effects go on. */
  freeze({ run, isOwner }) {
    if (isOwner) this.engine.transact([run.id], (draft) => revoke(draft, "lost", ""));
  }

  crash(execution, didEffectsLand: boolean) {
    for (const { effect } of execution.attempts) effect.hasLanded ||= didEffectsLand;
    this.freeze(execution);
    this.outside.executions = this.outside.executions.filter((each) => each !== execution);
  }

  // What an operator does.

  start(agent: string, team: string) {
    const run = { id: `run ${this.outside.runs.length}`, agent, team };
    this.outside.runs.push(run);
    this.engine.start(run.id, agent, { team });
    return run;
  }

  /** It takes effect at once, and reaches no row. */
  hold(scope) {
    const { world } = this.engine;
    const id = `hold ${this.holdCount++}`;
    world.holds.push({ id, scope, createdAt: world.now, synced: false });
    this.outside.holds.push({ id, scope, released: new Set() });
  }

  /** The release reaches every row before anything else happens. On a server, that takes further transactions. */
  release(hold) {
    const { world } = this.engine;
    const covered = idsOf(this.outside.runs.filter((run) => this.outside.covers(hold, run)));
    this.engine.transact(covered);
    world.holds = world.holds.filter(({ id }) => id !== hold.id);
    this.outside.holds = this.outside.holds.filter((other) => other !== hold);
    this.engine.transact(covered);
  }

  /** A child cannot be released without its parent, so this releases the run's oldest ancestor that the hold covers. */
  releaseEarly(hold, descendant) {
    const run = this.outside.lineOf(descendant).findLast((each) => this.outside.covers(hold, each));
    if (!run) return;
    hold.released.add(run);
    this.engine.transact(idsOf(this.outside.familyOf(run)), (...drafts) => {
      for (const { run } of drafts) run.releasedHoldIds = [...run.releasedHoldIds, hold.id];
    });
  }

  kill(run) {
    this.engine.transact(idsOf(this.outside.familyOf(run)), (...drafts) => {
      for (const draft of drafts)
        if (draft.run.finishedAt === null) kill(draft, { reason: "", actor, withRunId: null });
    });
  }

  abortEffects(run) {
    this.engine.transact(
      [run.id],
      (draft) => draft.openPause && draft.run.inFlight.length > 0 && abortEffects(draft, actor),
    );
  }

  advance(run) {
    this.repair(run, (draft) => draft.run.status === "paused" && advance(draft, actor));
  }

  retry(run) {
    this.repair(run, (draft) => draft.run.status === "blocked" && retry(draft, null, actor));
  }

  /** The operator looks in the other system, and tells the truth about the effects that can no longer land. */
  resolve(run) {
    const ended = this.outside.openEffectsOf(run).filter((effect) => !this.outside.isRunning(effect));
    this.repair(run, (draft) => {
      for (const effect of ended) {
        const verdict = { happened: effect.hasLanded, result: "1" };
        resolve(draft, draft.operations.get(effect.operationId), verdict, { by: "operator", name: "Ann" });
        effect.isOpen = false;
      }
    });
  }

  private repair(run, work) {
    this.engine.transact(idsOf(this.outside.lineOf(run)), work);
  }

  // What the server's jobs do.

  /** Brings the row up to date, if a hold has not reached it. */
  sync(run) {
    const { holdIds } = this.engine.stored.get(run.id).run;
    if (this.outside.holds.some((hold) => this.outside.covers(hold, run) && !holdIds.includes(hold.id)))
      this.engine.transact([run.id]);
  }

  /** Settles the runs that a descendant has nudged, or whose deadline has passed. Says whether there were any. */
  settleDueRuns(): boolean {
    const { stored, world } = this.engine;
    const due = [...stored.values()].filter(
      ({ run }) => this.nudged.has(run.id) || (run.recheckAt ?? Infinity) <= world.now,
    );
    this.nudged.clear();
    for (const { run } of due) this.engine.transact([run.id], (draft) => enforceDeadlines(draft, -Infinity));
    return due.length > 0;
  }
}
