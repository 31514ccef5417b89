import type { Agent } from "../agent/types.ts";
import type { Assignment, Item, RevokeReason, RunRef } from "../protocol/index.ts";
import { messageOf } from "../support/text.ts";
import type { Clock } from "../support/time.ts";
import { ExecutionTrace } from "../tracing/execution-trace.ts";
import { inContext } from "../tracing/registry.ts";
import { Changes } from "./changes.ts";
import { ChunkSender } from "./chunks-sender.ts";
import { Drain } from "./drain.ts";
import { createSend, type Link, type Received, type Send } from "./link.ts";
import { outsideRuns } from "./scope.ts";
import type { Idleness } from "./step.ts";
import { StepLoop } from "./step-loop.ts";
import { Stop, type StopCause } from "./stop.ts";
import { WriteWatch } from "./untracked.ts";
import { createWarn, type Warn } from "./warnings.ts";

/** What all the executions of one worker share. */
export interface WorkerEnv {
  agents: ReadonlyMap<string, Agent>;
  ignoreHosts: readonly string[];
  clock: Clock;
  report(error: Error): void;
}

/**
 * Gets the run's assignment, or `undefined` if the run is no longer this worker's. The signal fires when the answer is
 * no longer wanted.
 */
export type LoadAssignment = (signal: AbortSignal) => Promise<Assignment | undefined>;

/**
 * One worker's work on one run under one epoch. It begins with the assignment, and ends with the item that says why the
 * run stopped, failed or completed. Each resume, retry or move to another worker is a new execution.
 */
export class Execution {
  readonly ref: RunRef;
  /** Resolves once nothing is in flight and the last item has been answered. It rejects only on a bug in the SDK. */
  readonly ended: Promise<void>;
  readonly #workerEnv: WorkerEnv;
  readonly #changes = new Changes(() => this.#reportDrain());
  readonly #stop = new Stop(() => this.#stopChanged());
  readonly #send: Send;
  readonly #link: Link;
  readonly #drain: Drain;
  readonly #watch: WriteWatch;
  readonly #warn: Warn;
  /** What warnings are about. Its step is known once the assignment has been loaded. */
  readonly #where: RunRef & { step: number };
  #loop: StepLoop | undefined;
  #trace: ExecutionTrace | undefined;
  /** True once the last item has been sent. */
  #over = false;
  /** The answer to the latest end of an effect. A revoked execution sends no last item, but must still deliver this. */
  #effectStored: Promise<unknown> | undefined;

  constructor({ runId, epoch }: RunRef, workerEnv: WorkerEnv, link: Link, load: LoadAssignment) {
    this.ref = { runId, epoch };
    this.#where = { runId, epoch, step: 0 };
    this.#workerEnv = workerEnv;
    this.#link = link;
    const send = createSend(link, this.#stop, (message) => this.#report("The server refused a write", message));
    this.#send = (item) => this.#trace?.send(item, send) ?? send(item);
    // This uses `bind` because an arrow function would capture `this`. A socket that the agent leaves open keeps the
    // watch alive, and would then keep the whole execution in memory.
    const note = link.note.bind(link);
    this.#drain = new Drain(this.ref, this.#stop, note);
    this.#warn = createWarn(this.#where, note);
    this.#watch = new WriteWatch(this.ref, workerEnv.ignoreHosts, note, this.#warn);
    this.ended = outsideRuns(() => this.#run(load));
  }

  get stopping(): boolean {
    return this.#stop.requested || this.#over;
  }

  get idleness(): Idleness | undefined {
    return this.stopping ? undefined : this.#loop?.idleness;
  }

  signal(cause: StopCause): void {
    this.#stop.signal(cause);
  }

  /** Hands the run over as soon as no step is under way. */
  finishStep(): void {
    if (this.#loop) this.#loop.handOverAfterStep = true;
    else this.signal("handover");
  }

  revoke(reason: RevokeReason): void {
    this.#stop.revoke(reason);
  }

  /** The worker gives up on the execution, without waiting for its end. */
  abandon(): void {
    this.revoke("lost");
    this.#trace?.end();
  }

  /** Makes the step's receives and joins ask the server again, because a message may have come or a child ended. */
  poke(): void {
    this.#loop?.poke();
  }

  async #run(load: LoadAssignment): Promise<void> {
    const assignment = await this.#load(load);
    const ending = assignment && !this.#stop.requested ? await this.#execute(assignment) : undefined;
    if (!ending) await this.#loop?.leases.reportLost();
    this.#watch.afterStop = true;
    const last = ending ?? this.#stop.blocked ?? this.#stopped();
    const answered = this.#send(last);
    this.#over = true;
    const answer = await answered;
    this.#trace?.end(last, answer);
    await this.#effectStored;
    this.#drain.close();
  }

  async #load(load: LoadAssignment): Promise<Assignment | undefined> {
    const unwanted = new AbortController();
    const assignment = await this.#changes.unless(() => this.#stop.requested, load(unwanted.signal));
    if (this.#stop.requested) unwanted.abort();
    else if (!assignment) this.revoke("lost");
    return assignment;
  }

  async #execute(assignment: Assignment): Promise<Item | undefined> {
    const agent = this.#workerEnv.agents.get(assignment.agent);
    if (!agent) throw new Error(`This worker has no agent named "${assignment.agent}"`);
    this.#trace = ExecutionTrace.begin(assignment, { outsideRuns, report: this.#workerEnv.report });
    this.#where.step = assignment.step;
    const loop = new StepLoop({
      runId: this.ref.runId,
      isDrill: assignment.isDrill,
      agent,
      send: (item) => this.#sendUnlessOver(item),
      chunkSender: new ChunkSender(
        assignment.stream,
        (item) => this.#sendUnlessOver(item),
        (problem, cause) => this.#report(problem, cause),
      ),
      canSendAhead: () => this.#link.canSendAhead === true,
      canRunAhead: () => this.#link.canRunAhead === true,
      stop: this.#stop,
      changes: this.#changes,
      watch: this.#watch,
      trace: this.#trace,
      warn: this.#warn,
      clock: this.#workerEnv.clock,
      report: (problem, cause) => this.#report(problem, cause),
    });
    this.#loop = loop;
    try {
      return await inContext(this.#trace?.context, () => loop.run(assignment));
    } finally {
      await loop.leases.close();
    }
  }

  #sendUnlessOver(item: Item): Promise<Received> {
    if (this.#over) return Promise.resolve({ type: "revoked", reason: "lost" });
    const answered = this.#send(item);
    if (item.type === "effect_ended") this.#effectStored = answered;
    return answered;
  }

  #stopped(): Item {
    const { abortedCalls = 0, abortedCallMs = 0 } = this.#loop?.abortedCalls ?? {};
    const cause = this.#stop.cause ?? "handover";
    const { waitedOn } = this.#drain;
    const { sinceSignalMs, drainMs } = this.#drain.timing();
    return { type: "stopped", cause, abortedCalls, abortedCallMs, waitedOn, sinceSignalMs, drainMs };
  }

  #stopChanged(): void {
    this.#link.sendWithoutDelay?.();
    this.#loop?.interrupt();
    if (this.#stop.revoked) this.#watch.afterStop = true;
    this.#changes.notify();
  }

  #reportDrain(): void {
    if (this.#stop.cause !== undefined && !this.#over) this.#drain.update(this.#loop?.waitingOn ?? "checkpoint");
  }

  #report(problem: string, cause: unknown): void {
    this.#workerEnv.report(new Error(`Run ${this.ref.runId}: ${problem}: ${messageOf(cause)}`, { cause }));
  }
}
