import { type Assignment, decode, type Encoded, type Item } from "../protocol/index.ts";
import { messageOf } from "../support/text.ts";
import type { AbortedCalls } from "./calls.ts";
import type { ExecutionEnv } from "./env.ts";
import { EMPTY_JOURNAL, hasEffects, type Journal } from "./journal.ts";
import { Leases } from "./leases.ts";
import { type Ended, ended } from "./outcome.ts";
import { inRun } from "./scope.ts";
import { migrateState, openState } from "./state.ts";
import { StatePacker } from "./state-packer.ts";
import { type Idleness, Step, type WaitingOn } from "./step.ts";
import { type Failed, failureItem, returned, threw, unstorable } from "./step-end.ts";

type Checkpoint = Omit<Extract<Item, { type: "checkpoint" }>, "type" | "version" | "state"> & { state: Encoded };

/** Takes a run from its assignment through its steps, until it ends or must stop. */
export class StepLoop {
  readonly leases: Leases;
  /** The calls of a step that was cut short. */
  abortedCalls: AbortedCalls = { abortedCalls: 0, abortedCallMs: 0 };
  /** Set to hand the run over once the step under way has been checkpointed. */
  handOverAfterStep = false;
  readonly #env: ExecutionEnv;
  /** The step under way, or else what a stop would wait for. */
  #doing: Step | WaitingOn = "checkpoint";
  #state: unknown;
  #packer: StatePacker | undefined;
  #journal: Journal = EMPTY_JOURNAL;
  #failures = 0;
  #ending: Item | undefined;

  constructor(env: ExecutionEnv) {
    this.#env = env;
    this.leases = new Leases(env);
  }

  get waitingOn(): WaitingOn {
    return this.#doing instanceof Step ? this.#doing.waitingOn : this.#doing;
  }

  get idleness(): Idleness | undefined {
    return this.#step?.idleness;
  }

  get #step(): Step | undefined {
    return this.#doing instanceof Step ? this.#doing : undefined;
  }

  get #shouldContinue(): boolean {
    return this.#ending === undefined && !this.#env.stop.requested;
  }

  /** Returns the `done` or `step_failed` item to send, or `undefined` if the execution was stopped first. */
  async run({ from, chain, failures, journal, unknownEffects, leases }: Assignment): Promise<Item | undefined> {
    this.#packer = new StatePacker({ from, chain });
    this.#failures = failures;
    this.#journal = { journal, unknownEffects };
    await ("input" in from ? this.#init(from.input) : this.#load(from.state, from.version));
    if (this.#shouldContinue && leases.length > 0) await this.#await("effects", this.leases.regainAll(leases));
    while (this.#shouldContinue) {
      if (this.handOverAfterStep) this.#env.stop.signal("handover");
      else await this.#takeStep();
    }
    return this.#ending;
  }

  interrupt(): void {
    this.#step?.interrupt();
    if (this.#env.stop.revoked) this.leases.cancelTimers();
  }

  poke(): void {
    this.#step?.poke();
  }

  async #init(input: Encoded): Promise<void> {
    const first = await this.#agentCode(() => this.#env.agent.init(decode(input, { path: "input" })));
    if (!first) return;
    const end = first.ok ? returned(first.value) : threw(first.thrown);
    if (end.type === "next") await this.#advance({ cause: "init", state: end.state });
    else if (end.type === "failed") this.#fail(end);
  }

  /** Nothing is stored unless the whole chain of migrations, and the schema, accept the state. */
  async #load(stored: Encoded, version: number): Promise<void> {
    const { agent, stop } = this.#env;
    const loaded = await this.#agentCode(async () => {
      const encoded = await migrateState(agent, stored, version);
      return { encoded, state: await openState(agent, encoded) };
    });
    if (!loaded) return;
    if (!loaded.ok) return stop.block("checkpoint_invalid", messageOf(loaded.thrown));
    this.#state = loaded.value.state;
    if (version === agent.version || stop.requested) return;
    if (!hasEffects(this.#journal)) this.#journal = EMPTY_JOURNAL;
    await this.#checkpoint({ cause: "migration", state: loaded.value.encoded });
  }

  async #takeStep(): Promise<void> {
    const step = new Step(this.#env, this.leases, this.#journal);
    this.#doing = step;
    const end = await step.run(this.#state);
    this.#begin("checkpoint");
    if (step.hasProgressed) this.#failures = 0;
    if (!end) this.abortedCalls = step.abortedCalls;
    else if (end.type === "failed") this.#fail(end);
    else if (end.type === "done") this.#ending = end;
    else await this.#advance({ cause: "step", state: end.state, unreadMessageIds: end.unreadMessageIds });
    if (!end && this.#shouldContinue)
      throw new Error("A step was cut short for no reason: the server broke the protocol");
  }

  /** Stores a new state, and makes it the next step's. */
  async #advance(checkpoint: Checkpoint): Promise<void> {
    const { agent, watch } = this.#env;
    const opened = await this.#await("checkpoint", ended(inRun(watch, () => openState(agent, checkpoint.state))));
    if (!opened) return;
    if (!opened.ok) return this.#fail(unstorable(opened.thrown));
    this.#state = opened.value;
    this.#journal = EMPTY_JOURNAL;
    this.#failures = 0;
    await this.#checkpoint(checkpoint);
  }

  /**
   * The next step may begin before the commit. That is safe because a run's items commit in order, and the step
   * can start no effect and no child until its own item has committed.
   */
  async #checkpoint(checkpoint: Checkpoint): Promise<void> {
    const { agent, send, canRunAhead } = this.#env;
    const state = this.#packer?.pack(checkpoint.state) ?? checkpoint.state;
    const committed = send({ type: "checkpoint", version: agent.version, ...checkpoint, state });
    // Messages that return to the inbox must be back there before the next step looks.
    const mayGoAhead = checkpoint.cause === "step" && !checkpoint.unreadMessageIds?.length && canRunAhead();
    if (!mayGoAhead) await this.#await("checkpoint", committed);
  }

  #fail(failed: Failed): void {
    this.#ending = failureItem(this.#env.agent, failed, this.#failures);
  }

  #agentCode<Value>(fn: () => Value): Promise<Ended<Awaited<Value>> | undefined> {
    return this.#await("untracked_code", ended(inRun(this.#env.watch, fn)));
  }

  /** A pause waits for `work`. A revoke does not, and gives `undefined`. */
  #await<Value>(waitingOn: WaitingOn, work: Promise<Value>): Promise<Value | undefined> {
    const { changes, stop } = this.#env;
    this.#begin(waitingOn);
    return changes.unless(() => stop.revoked !== undefined, work);
  }

  #begin(waitingOn: WaitingOn): void {
    this.#doing = waitingOn;
    this.#env.changes.notify();
  }
}
