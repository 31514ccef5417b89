import type { DrainWait } from "../protocol/index.ts";
import { nextMacrotask, now } from "../support/time.ts";
import { type AbortedCalls, Calls } from "./calls.ts";
import { Chunks } from "./chunks.ts";
import { CleanUp } from "./clean-up.ts";
import { createContext, type StepParts } from "./context.ts";
import { Effects } from "./effects.ts";
import type { ExecutionEnv } from "./env.ts";
import { functionContext } from "./function-context.ts";
import { Keys } from "./identity.ts";
import type { Journal } from "./journal.ts";
import type { Leases } from "./leases.ts";
import { Operations } from "./operations.ts";
import { type Ended, ended } from "./outcome.ts";
import { type CurrentStep, inRun } from "./scope.ts";
import { journalFull, returned, type StepEnd, threw } from "./step-end.ts";
import { unwind, unwindLeftovers } from "./unwinding.ts";
import { Waits } from "./waits.ts";

export type WaitingOn = Exclude<DrainWait, "descendants">;

/** Describes a step that is doing nothing but wait for a sleep, a message or a child. */
export interface Idleness {
  forMs: number;
  /** Infinite if no wait has a timer. */
  nextTimerMs: number;
}

/** One call of an agent's `step`, from its start until nothing of it is left in flight. */
export class Step {
  readonly #env: ExecutionEnv;
  readonly #parts: StepParts;
  /** Set as soon as the step's function has returned or thrown. */
  #end: StepEnd | undefined;
  #asksAgain = false;

  constructor(env: ExecutionEnv, leases: Leases, journal: Journal) {
    this.#env = env;
    const operations = new Operations(env, journal);
    this.#parts = {
      leases,
      operations,
      chunks: new Chunks(env, operations, journal),
      calls: new Calls(env),
      effects: new Effects(env, leases),
      waits: new Waits(env),
      cleanUp: new CleanUp(env.report),
    };
  }

  get abortedCalls(): AbortedCalls {
    return this.#parts.calls.aborted;
  }

  /** What a stop would have to wait for now. */
  get waitingOn(): WaitingOn {
    const mustUnwind = this.#env.agent.isFunction && this.#end === undefined;
    return this.#busyWith() ?? (mustUnwind || this.#parts.cleanUp.pending ? "clean_up" : "checkpoint");
  }

  /** Whether the failures so far no longer count against the agent's attempts. */
  get hasProgressed(): boolean {
    return this.#env.agent.isFunction === true && this.#parts.operations.log.hasProgressed;
  }

  /** Set while every operation that the step has open is a wait with nothing in flight. */
  get idleness(): Idleness | undefined {
    const { operations, waits } = this.#parts;
    if (operations.unsettled === 0 || operations.unsettled !== waits.idleCount) return undefined;
    return { forMs: now() - operations.activeAt, nextTimerMs: waits.nextTimerMs };
  }

  /** Returns `undefined` if the step was cut short, and must be run again from the last checkpoint. */
  async run(state: unknown): Promise<StepEnd | undefined> {
    const { changes } = this.#env;
    const { operations } = this.#parts;
    const functionEnd = this.#callFunction(state);
    void functionEnd.then((end) => this.#functionEnded(end));
    await changes.until(() => this.#isOver());
    if (!this.#end) {
      // Give the step one more macrotask: it may have asked for only the first of several operations, or be about to
      // return.
      await nextMacrotask();
      await changes.until(() => this.#isOver());
    }
    const end = await (this.#end ? this.#conclude(this.#end) : this.#cutShort(functionEnd));
    operations.slot.current = undefined;
    return end;
  }

  /** The execution's stop has been requested, or has changed. */
  interrupt(): void {
    const { stop, agent } = this.#env;
    const { operations, calls, effects, waits } = this.#parts;
    operations.freeze();
    waits.drop();
    calls.abortAfter(stop.timed ? (agent.callGraceMs ?? 0) : 0);
    if (stop.abortsEffects) effects.abort();
  }

  poke(): void {
    this.#parts.waits.poke();
  }

  #callFunction(state: unknown): Promise<Ended> {
    const { agent, watch } = this.#env;
    const { operations } = this.#parts;
    const keys = new Keys();
    const current: CurrentStep = {
      ctx: createContext(this.#env, this.#parts),
      previews: operations.previews,
      askAgainOnRetry: () => {
        this.#asksAgain = true;
      },
      keyFor: (kind, name, asked) => keys.next(kind, name, asked),
      refuse: (error) => operations.refuse(error),
    };
    operations.slot.current = current;
    // The error is not thrown into the function, which could catch it and go on asking for ever.
    if (agent.isFunction) operations.onJournalFull = () => this.#close(journalFull());
    const ctx = agent.isFunction ? functionContext(current) : current.ctx;
    return ended(inRun(watch, () => agent.step(state, ctx), operations.slot));
  }

  #busyWith(): WaitingOn | undefined {
    const { operations, calls, effects } = this.#parts;
    if (effects.inFlight > 0) return "effects";
    if (calls.running > 0) return "calls";
    const suspended = operations.closed || operations.unsettled > 0;
    // There is no reason to wait for a revoked run's code: the server has already taken the run from this worker.
    return suspended || this.#env.stop.revoked ? undefined : "untracked_code";
  }

  #isOver(): boolean {
    if (this.#busyWith()) return false;
    return this.#env.stop.requested || (this.#end !== undefined && this.#parts.effects.reconciling === 0);
  }

  #functionEnded(end: Ended): void {
    const { operations } = this.#parts;
    if (operations.closed) return;
    const misuse = operations.unseenMisuse();
    const failure = end.ok ? misuse?.error : end.thrown;
    const stepEnd = end.ok && !misuse ? returned(end.value) : threw(failure, operations.failures);
    operations.previews.finish(() => operations.closed || this.#close(stepEnd));
  }

  #close(end: StepEnd): void {
    const { operations, calls, waits, cleanUp } = this.#parts;
    operations.close();
    this.#end = end;
    cleanUp.discard();
    waits.drop();
    calls.abort();
    if (end.type !== "failed") operations.checkJournalWasReplayed();
    this.#env.changes.notify();
  }

  async #conclude(end: StepEnd): Promise<StepEnd | undefined> {
    const { stop, changes, agent } = this.#env;
    const { operations, effects, waits } = this.#parts;
    if (operations.pending > 0) await unwindLeftovers(operations, end.type === "failed");
    if (stop.blocked && stop.blocked.code !== "lease_lost") return undefined;
    if (end.type === "failed") {
      const asksAgain = end.retryable && (agent.retry?.askAgain ?? (agent.isFunction || this.#asksAgain));
      return asksAgain ? { ...end, askAgain: operations.log.callsToAskAgain(end.escapedKeys) } : end;
    }
    if (effects.unfinished > 0) return undefined;
    if (end.type === "done") return end;
    await changes.until(() => !waits.receiving);
    return { type: "next", state: end.state, unreadMessageIds: operations.unreadMessageIds() };
  }

  async #cutShort(functionEnd: Promise<Ended>): Promise<undefined> {
    const { operations, calls, cleanUp } = this.#parts;
    operations.close();
    calls.abort();
    if (operations.pending > 0) await unwind(this.#env, operations, functionEnd);
    await cleanUp.run();
    return undefined;
  }
}
