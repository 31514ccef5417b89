import type { EffectOptions } from "../agent/context.ts";
import { type Answer, type Encoded, encode, type Item } from "../protocol/index.ts";
import { notPerformed, PausepointError } from "../support/errors.ts";
import { displayText, messageOf, show } from "../support/text.ts";
import { elapsedMs, now } from "../support/time.ts";
import { traceContextOf } from "../tracing/propagation.ts";
import { usageFor } from "./display.ts";
import type { ExecutionEnv } from "./env.ts";
import type { Leases } from "./leases.ts";
import type { Received } from "./link.ts";
import type { Operation } from "./operations.ts";
import { type Ended, ended, judgeFailure, toOutcome } from "./outcome.ts";
import { inOperation, outsideRuns } from "./scope.ts";

type Intent = Extract<Item, { type: "effect_intent" }>;
type Admission = Extract<Received, { type: "admitted" }>;
type Verdict = Extract<Item, { type: "reconciled" }>["verdict"];
type Reconcile = NonNullable<EffectOptions<unknown>["reconcile"]>;

export interface EffectRequest extends Pick<Intent, "kind" | "label" | "details" | "idempotent"> {
  perform(effect: { idempotencyKey: string; signal: AbortSignal }): unknown;
  reconcile?: Reconcile;
  model?: string;
  usage?: EffectOptions<unknown>["usage"];
}

/** Carries out what one step does to the world: effects and leases through the gate, and spawns. */
export class Effects {
  /**
   * How many effects are between sending their intent and being settled. One that still waits at the gate counts,
   * because it may yet be admitted and have to run.
   */
  inFlight = 0;
  reconciling = 0;
  /**
   * How many effects the step has asked for that have not settled. A checkpoint would lose them, so a step that
   * returns while there are any must be run again.
   */
  unfinished = 0;
  readonly #env: ExecutionEnv;
  readonly #leases: Leases;
  readonly #performing = new Set<AbortController>();

  constructor(env: ExecutionEnv, leases: Leases) {
    this.#env = env;
    this.#leases = leases;
  }

  run(operation: Operation, request: EffectRequest): void {
    this.unfinished++;
    const { unknown } = operation;
    if (unknown && request.reconcile) void this.#reconcile(operation, request, request.reconcile, unknown);
    else this.#passGateAfterReplay(operation, request);
  }

  spawn(operation: Operation, agent: string, input: Encoded): void {
    this.unfinished++;
    operation.afterReplay(() => {
      if (this.#mustStop()) return;
      const trace = operation.askedIn && traceContextOf(operation.askedIn);
      void this.#whileInFlight(() => operation.send({ type: "spawn", key: operation.key, agent, input, trace }));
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
    const { stop, watch, changes } = this.#env;
    if (stop.requested) return;
    const { key } = operation;
    this.reconciling++;
    const span = this.#env.trace?.operation({ kind: "reconcile", key, label: request.label }, operation.askedIn);
    const verdict = await verdictOf(
      inOperation(watch, operation, () => reconcile({ idempotencyKey }), { traceContext: span?.context }),
    );
    span?.end({ ok: !("error" in verdict) });
    // `reconcile` only reads, so its verdict is dropped if a stop was requested meanwhile, like an aborted call's
    // result.
    const answer = stop.requested ? undefined : await operation.send({ type: "reconciled", key, verdict });
    if (answer?.type === "settled") this.unfinished--;
    if (answer?.type === "ok") this.#passGateAfterReplay(operation, request);
    this.reconciling--;
    changes.notify();
  }

  #passGateAfterReplay(operation: Operation, request: EffectRequest): void {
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
    // Such an intent is never admitted. It lets the operator see what the run would do next, and reject it.
    const show = () => void operation.send({ ...intent, stopping: true });
    const pass = async () => {
      const answer = await operation.send(intent);
      return answer.type === "admitted" ? this.#performInTime(operation, request, answer) : answer;
    };
    operation.afterReplay(() => {
      if (!this.#mustStop()) void this.#whileInFlight(pass);
      else if (this.#env.stop.cause === "pause") show();
    }, show);
  }

  /**
   * Performs an admitted effect, first asking the server again if the admission has expired. By then the run may have
   * been given to another worker, and only the server knows whether it has.
   */
  async #performInTime(operation: Operation, request: EffectRequest, first: Admission): Promise<Answer | undefined> {
    let admission = first;
    while (admission.hasExpired?.() && !this.#env.stop.revoked) {
      const answer = await operation.send({ type: "admission_expired", operationId: admission.operationId });
      if (answer.type === "admitted") admission = answer;
      else if (!this.#env.stop.revoked) return answer;
    }
    // If the run has been revoked, this does not run the effect. It only reports that the effect was not begun.
    return this.#perform(operation, request, admission);
  }

  async #whileInFlight(work: () => Promise<Answer | undefined>): Promise<void> {
    this.inFlight++;
    if ((await work())?.type === "settled") this.unfinished--;
    this.inFlight--;
    this.#env.changes.notify();
  }

  async #perform(
    operation: Operation,
    request: EffectRequest,
    { operationId, idempotencyKey, hasExpired }: Admission,
  ): Promise<Answer | undefined> {
    const { stop, watch } = this.#env;
    const controller = new AbortController();
    const startedAt = now();
    this.#performing.add(controller);
    const { key, askedIn } = operation;
    const span = this.#env.trace?.operation(
      { kind: request.kind, key, label: request.label },
      askedIn,
      controller.signal,
    );
    const given = { idempotencyKey, signal: controller.signal };
    const perform = () =>
      inOperation(watch, operation, () => request.perform(given), { given, traceContext: span?.context });
    const end = this.#tooLate(key) ?? (await ended(perform()));
    const usage = end.ok ? usageFor(this.#env, `the effect "${key}"`, () => request.usage?.(end.value)) : undefined;
    span?.end(end, usage);
    this.#performing.delete(controller);
    // After a revoke the lease's record cannot have been stored, so no end is reported. The operation stays unknown,
    // and the next execution does it again under the same id.
    if (request.kind !== "effect" && stop.revoked) return undefined;
    const outcome = toOutcome(`The effect "${operation.key}"`, end);
    const item: Item = {
      type: "effect_ended",
      operationId,
      outcome,
      ...("error" in outcome &&
        (end.ok ? { maybePerformed: "Its result could not be stored" } : judgeFailure(end.thrown))),
      durationMs: elapsedMs(startedAt),
      usage,
      model: request.model,
    };
    // Once the admission has expired the run may have another owner, so the step must not go on unasked.
    const mayGoAhead = request.kind === "effect" && !hasExpired?.();
    return mayGoAhead && operation.sendAhead(item) ? { type: "settled", outcome } : operation.send(item);
  }

  /** Also checks whether a lease has expired, because the timer that would say so can fire late. */
  #mustStop(): boolean {
    this.#leases.checkExpiry();
    return this.#env.stop.requested;
  }

  /**
   * Gives a failure if an admitted effect must not start, because the worker has lost the run or the run has lost a
   * lease. A pause never stops an admitted effect from starting.
   */
  #tooLate(key: string): Ended | undefined {
    this.#leases.checkExpiry();
    const { revoked, blocked } = this.#env.stop;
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
