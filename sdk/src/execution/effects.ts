import type { EffectOptions } from "../agent/context.ts";
import { type Answer, type Encoded, encode, type Item } from "../protocol/index.ts";
import { notPerformed, PausepointError } from "../support/errors.ts";
import { displayText, messageOf, show } from "../support/text.ts";
import { elapsedMs, now } from "../support/time.ts";
import { judgeFailure } from "./judge-failure.ts";
import type { Leases } from "./leases.ts";
import type { Received } from "./link.ts";
import type { Operation } from "./operations.ts";
import { type Ended, ended, toOutcome } from "./outcome.ts";
import type { Ownership } from "./ownership.ts";
import { inOperation, outsideRuns } from "./scope.ts";

type Intent = Extract<Item, { type: "effect_intent" }>;
type Admission = Extract<Received, { type: "admitted" }>;
type Verdict = Extract<Item, { type: "reconciled" }>["verdict"];
type Reconcile = NonNullable<EffectOptions<unknown>["reconcile"]>;

export interface EffectRequest extends Pick<Intent, "kind" | "label" | "details" | "idempotent"> {
  perform(effect: { idempotencyKey: string; signal: AbortSignal }): unknown;
  reconcile?: Reconcile;
}

/** Carries out what one step does to the world: effects and leases through the gate, and spawns. */
export class Effects {
  /** From the intent until the answer to the end: until the gate has answered, the effect may yet have to run. */
  inFlight = 0;
  reconciling = 0;
  /** Asked for, with no end stored. A checkpoint would lose these, so a step that leaves any must be entered again. */
  unfinished = 0;
  readonly #ownership: Ownership;
  readonly #leases: Leases;
  readonly #performing = new Set<AbortController>();

  constructor(ownership: Ownership, leases: Leases) {
    this.#ownership = ownership;
    this.#leases = leases;
  }

  run(operation: Operation, request: EffectRequest): void {
    this.unfinished++;
    const { unknown } = operation;
    if (unknown && request.reconcile) void this.#reconcile(operation, request, request.reconcile, unknown);
    else operation.afterReplay(() => void this.#passGate(operation, request));
  }

  spawn(operation: Operation, agent: string, input: Encoded): void {
    this.unfinished++;
    operation.afterReplay(() => {
      if (this.#mustStop()) return;
      void this.#whileInFlight(() => operation.send({ type: "spawn", key: operation.key, agent, input }));
    });
  }

  abort(): void {
    for (const controller of this.#performing) outsideRuns(() => controller.abort());
  }

  async #reconcile(
    operation: Operation,
    request: EffectRequest,
    reconcile: Reconcile,
    { idempotencyKey }: { idempotencyKey: string },
  ): Promise<void> {
    const { stop, watch, changes } = this.#ownership;
    if (stop.requested) return;
    const { key } = operation;
    this.reconciling++;
    const verdict = await verdictOf(inOperation(watch, key, () => reconcile({ idempotencyKey })));
    // It only reads, so a stop drops it as it does a call.
    const answer = stop.requested ? undefined : await operation.send({ type: "reconciled", key, verdict });
    if (answer?.type === "settled") this.unfinished--;
    if (answer?.type === "ok") operation.afterReplay(() => void this.#passGate(operation, request));
    this.reconciling--;
    changes.notify();
  }

  async #passGate(operation: Operation, request: EffectRequest): Promise<void> {
    const { kind, label, details, idempotent } = request;
    const reconcilable = request.reconcile !== undefined;
    const intent: Intent = {
      type: "effect_intent",
      key: operation.key,
      kind,
      label,
      details,
      idempotent,
      reconcilable,
    };
    if (this.#mustStop()) {
      // The operator gets to see what the run would do next, and may reject it.
      if (this.#ownership.stop.cause === "pause") void operation.send({ ...intent, stopping: true });
      return;
    }
    await this.#whileInFlight(async () => {
      const answer = await operation.send(intent);
      return answer.type === "admitted" ? this.#performInTime(operation, request, answer) : answer;
    });
  }

  /** After an admission has expired the run may have another owner, and only the server can say that it has not. */
  async #performInTime(operation: Operation, request: EffectRequest, first: Admission): Promise<Answer | undefined> {
    let admission = first;
    while (admission.hasExpired?.() && !this.#ownership.stop.revoked) {
      const answer = await operation.send({ type: "admission_expired", operationId: admission.operationId });
      if (answer.type === "admitted") admission = answer;
      else if (!this.#ownership.stop.revoked) return answer;
    }
    // Under a revoke this only reports that the effect was not begun.
    return this.#perform(operation, request, admission);
  }

  async #whileInFlight(work: () => Promise<Answer | undefined>): Promise<void> {
    this.inFlight++;
    if ((await work())?.type === "settled") this.unfinished--;
    this.inFlight--;
    this.#ownership.changes.notify();
  }

  async #perform(
    operation: Operation,
    request: EffectRequest,
    { operationId, idempotencyKey }: Admission,
  ): Promise<Answer | undefined> {
    const { stop, watch } = this.#ownership;
    const controller = new AbortController();
    const startedAt = now();
    this.#performing.add(controller);
    const end =
      this.#tooLate(operation.key) ??
      (await ended(
        inOperation(watch, operation.key, () => request.perform({ idempotencyKey, signal: controller.signal })),
      ));
    this.#performing.delete(controller);
    // The lease's own record could not be stored. Left unknown, the operation is done again under the same id.
    if (request.kind !== "effect" && stop.revoked) return undefined;
    const outcome = toOutcome(`The effect "${operation.key}"`, end);
    return operation.send({
      type: "effect_ended",
      operationId,
      outcome,
      ...("error" in outcome &&
        (end.ok ? { maybePerformed: "Its result could not be stored" } : judgeFailure(end.thrown))),
      durationMs: elapsedMs(startedAt),
    });
  }

  /** A timer can be late, so the leases are looked at again before anything that relies on them. */
  #mustStop(): boolean {
    this.#leases.checkLapse();
    return this.#ownership.stop.requested;
  }

  /** A pause never keeps an admitted effect from running. The loss of the run, or of a lease, does. */
  #tooLate(key: string): Ended | undefined {
    this.#leases.checkLapse();
    const { revoked, blocked } = this.#ownership.stop;
    if (!revoked && blocked?.code !== "lease_lost") return undefined;
    const reason = revoked ? "the run was taken from its worker" : "a lease was lost";
    const error = new PausepointError("not_performed", `The effect "${key}" was not begun, because ${reason}`);
    return { ok: false, thrown: notPerformed(error) };
  }
}

async function verdictOf(asking: Promise<Awaited<ReturnType<Reconcile>>>): Promise<Verdict> {
  try {
    const said = await asking;
    if (said?.happened === true) return { happened: true, result: encode(said.result, { path: "result" }) };
    if (said?.happened === false) return { happened: false };
    return {
      error: displayText(`reconcile must give { happened: true, result } or { happened: false }, not ${show(said)}`),
    };
  } catch (error) {
    return { error: displayText(messageOf(error) || "reconcile threw") };
  }
}
