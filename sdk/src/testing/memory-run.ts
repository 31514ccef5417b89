import { EARLY_POLL, hasEffects, messageIdOf } from "../execution/journal.ts";
import {
  type Answer,
  type Assignment,
  describeBothDetails,
  describeError,
  type Encoded,
  type ErrorSummary,
  encode,
  type Item,
  type Lease,
  type Outcome,
} from "../protocol/index.ts";
import type { Clock } from "../support/time.ts";
import { MemoryChunks } from "./memory-chunks.ts";
import { MemoryStep } from "./memory-step.ts";

type ItemOf<Type> = Extract<Item, { type: Type }>;

export type Ending =
  | { status: "completed"; result: Encoded }
  | { status: "failed"; error: ErrorSummary }
  | { status: "blocked"; code: string; message: string };

const OK: Answer = { type: "ok" };
const NOTHING: Outcome = { value: encode(undefined) };
const REFUSED_DURING_EFFECT: Item["type"][] = ["checkpoint", "done", "step_failed", "stopped", "blocked"];

/** The server's side of one run, in memory. Like the server it keeps only encoded values. */
export class MemoryRun {
  readonly id: string;
  readonly agent: string;
  /** Whether a hold covers the run. */
  held = false;
  /** Whether its messages were all posted beforehand, so that none counts as sent too early to answer a question. */
  isScripted = false;
  ending: Ending | undefined;
  step: MemoryStep;
  readonly steps: MemoryStep[];
  readonly children: MemoryRun[] = [];
  readonly leases = new Map<string, Lease & { onPause: "renew" | "release" }>();
  readonly chunks = new MemoryChunks();
  readonly #clock: Clock;
  readonly #inbox: { id: string; body: Encoded; taken: boolean }[] = [];
  #from: Assignment["from"];
  #epoch = 0;

  constructor(id: string, agent: string, input: Encoded, clock: Clock) {
    this.id = id;
    this.agent = agent;
    this.#from = { input };
    this.#clock = clock;
    this.step = new MemoryStep(id);
    this.steps = [this.step];
  }

  /** Itself and its descendants. */
  family(): MemoryRun[] {
    return [this, ...this.children.flatMap((child) => child.family())];
  }

  post(body: Encoded): void {
    this.#inbox.push({ id: `message-${this.#inbox.length + 1}`, body, taken: false });
  }

  assign({ isFunction = false }: { isFunction?: boolean } = {}): Assignment {
    this.step.progressResetsFailures = isFunction;
    return {
      runId: this.id,
      epoch: ++this.#epoch,
      agent: this.agent,
      isDrill: false,
      step: this.step.number,
      failures: this.step.failures,
      from: this.#from,
      ...this.chunks.forReplay(this.step.forReplay()),
      leases: [...this.leases.values()].map(({ onPause: _, ...lease }) => lease),
    };
  }

  apply(item: Item): Answer {
    const { step } = this;
    if (REFUSED_DURING_EFFECT.includes(item.type) && step.hasEffectInFlight) {
      return { type: "refused", message: `${item.type} was sent while an effect was in flight` };
    }
    // The adapters poll the inbox once more after a pause. That extra key must not be mistaken for a changed one.
    const isInboxPoll = item.type === "wait" && item.kind === "receive" && item.timeoutMs === 0;
    if ("key" in item && item.type !== "chunks" && item.type !== "wait_elapsed" && !isInboxPoll)
      step.keys.add(item.key);
    switch (item.type) {
      case "checkpoint":
        return this.#checkpoint(item);
      case "call_ended":
        return step.settle(item.key, "call", item.outcome);
      case "effect_intent":
        step.details.set(item.key, item.details);
        return this.held || item.stopping ? { type: "held" } : step.admit(item);
      case "chunks":
        // A crash may rightly lose what an effect emits, because an effect that has happened is not run again.
        if (item.emitted !== undefined || !step.effects.has(item.key ?? "")) this.chunks.add(item);
        return OK;
      case "effect_ended":
        return step.end(item);
      case "reconciled":
        return step.reconciled(item);
      case "wait":
        return this.#checkWait(item);
      case "wait_elapsed":
        return step.settle(item.key, step.waits.get(item.key)?.kind ?? "sleep", NOTHING);
      case "spawn":
        this.children.push(new MemoryRun(step.idFor(item.key), item.agent, item.input, this.#clock));
        return step.settle(item.key, "spawn", { value: encode(step.idFor(item.key)) });
      case "lease":
        if (item.status !== "held") this.leases.delete(item.lease.id);
        else this.leases.set(item.lease.id, { ...item.lease, status: "held", onPause: item.onPause });
        return OK;
      case "step_failed":
        return this.#failStep(item);
      case "done":
        this.chunks.endStep(step);
        return this.#end({ status: "completed", result: item.result });
      case "blocked":
        if (item.mismatch) {
          const [journalled, asked] = [item.mismatch.journalled, item.mismatch.asked].map((key) =>
            step.details.get(key),
          );
          step.mismatch = ` ${describeBothDetails(journalled, asked)}`;
        }
        return this.#end({ status: "blocked", code: item.code, message: item.message });
      default:
        return OK;
    }
  }

  #end(ending: Ending): Answer {
    this.ending = ending;
    return OK;
  }

  #failStep({ error, escapedKeys, askAgain, retryInMs }: ItemOf<"step_failed">): Answer {
    this.step.failures++;
    this.step.forget(escapedKeys, askAgain);
    if (retryInMs !== undefined) return OK;
    const [unknown] = this.step.awaitingOperator();
    if (!unknown) return this.#end({ status: "failed", error });
    const message = `The effect "${unknown.intent.key}" threw, which is no proof that nothing happened: ${describeError(error)}`;
    return this.#end({ status: "blocked", code: "effect_unknown", message });
  }

  #checkpoint({ cause, state, version, unreadMessageIds = [] }: ItemOf<"checkpoint">): Answer {
    if (typeof state !== "string") return { type: "refused", message: "a delta was sent, and none was offered" };
    this.#from = { state, version };
    const dropped = cause === "migration" && !hasEffects(this.step.forReplay()) ? this.step.journal.splice(0) : [];
    const returned = [...unreadMessageIds, ...dropped.map(messageIdOf)];
    for (const message of this.#inbox) if (returned.includes(message.id)) message.taken = false;
    if (cause === "init") this.step.failures = 0;
    if (cause === "step") {
      this.chunks.endStep(this.step);
      this.step = this.step.next();
      this.steps.push(this.step);
    }
    return OK;
  }

  #checkWait(wait: ItemOf<"wait">): Answer {
    const { step } = this;
    step.waits.set(wait.key, wait);
    const receives = wait.kind === "receive" && !(this.isScripted && wait.key.startsWith(EARLY_POLL));
    const outcome = receives ? this.#takeMessage() : wait.kind === "join" && this.#childOutcome(wait);
    if (outcome) return step.settle(wait.key, wait.kind, outcome);
    if (wait.timeoutMs === undefined) return { type: "pending" };
    const dueAt = step.deadlines.get(wait.key) ?? this.#clock.now() + wait.timeoutMs;
    step.deadlines.set(wait.key, dueAt);
    return { type: "pending", remainingMs: Math.max(0, dueAt - this.#clock.now()) };
  }

  #takeMessage(): Outcome | undefined {
    const message = this.#inbox.find(({ taken }) => !taken);
    if (!message) return undefined;
    message.taken = true;
    return { value: `{"id":"${message.id}","body":${message.body}}` };
  }

  #childOutcome({ childId: runId }: ItemOf<"wait">): Outcome | undefined {
    const child = this.children.find(({ id }) => id === runId);
    if (!child) {
      const message = "A run can join only the runs that it has spawned, and that have not been trimmed.";
      return { error: encode({ name: "NotAChildError", message, runId: null }) };
    }
    if (child.ending?.status === "completed") return { value: child.ending.result };
    if (child.ending?.status !== "failed") return undefined;
    const message = `The child run ${runId} failed: ${describeError(child.ending.error)}`;
    return { error: encode({ name: "ChildFailedError", message, runId }) };
  }
}
