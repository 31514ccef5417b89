import { randomUUID } from "node:crypto";
import { setMaxListeners } from "node:events";
import {
  type CallReport,
  type EffectRef,
  type EffectRequest,
  type EndReport,
  Session,
  throughOutage,
} from "@/attach/gate/session";
import { withoutMarks } from "@/attach/mcp/shared/large-numbers";
import { gatewayLimits } from "@/attach/mcp/shared/limits";
import { log } from "@/attach/mcp/shared/log";
import { neverConnected } from "@/attach/mcp/shared/never-connected";
import type { GateAnswer } from "@/lib/contract/engine/sessions";
import type { Transport } from "@/sdk/src/http/transport";
import type { Labels } from "@/sdk/src/protocol";
import { messageOf } from "@/sdk/src/support/text";
import { within } from "@/sdk/src/support/time";

export type Decision = GateAnswer & EffectRef;

export interface RunOptions {
  transport: Transport;
  agent: string;
  labels: Labels;
  gateTimeoutMs: number;
}

const { silenceMs, lastReportsMs, unsentReports, unsentReads } = gatewayLimits;
const HEARTBEAT_MS = silenceMs / 4;
const EXTEND_EVERY_MS = 2000;
const READS_FIRST_MS = 250;
const GOODBYE_MS = 2500;
/** An admission is short, so that a killed gateway soon leaves its effect unknown. It must outlast its own way here. */
const admissionMsFor = (gateTimeoutMs: number): number => Math.max(10_000, 4 * gateTimeoutMs);

/** One client's attached run: its heartbeat, its questions to the gate, and the reports that it still owes. */
export class AttachedRun {
  readonly session: Session;
  readonly gateTimeoutMs: number;
  readonly #admissionMs: number;
  readonly #owed = new Set<Promise<unknown>>();
  readonly #outOfTime = new AbortController();
  #readsSent: Promise<void> = Promise.resolve();
  #unsentReads = 0;
  #hasEnded = false;
  #heartbeat: NodeJS.Timeout | undefined;
  #latestBeat: Promise<void> | undefined;
  #latestComplaint: string | undefined;

  constructor({ transport, agent, labels, gateTimeoutMs }: RunOptions, key: string) {
    this.gateTimeoutMs = gateTimeoutMs;
    this.#admissionMs = admissionMsFor(gateTimeoutMs);
    this.session = new Session(transport, { agent, labels, key, via: "mcp", idleMs: silenceMs });
    setMaxListeners(0, this.#outOfTime.signal);
  }

  /** Opens the run and keeps it alive. Nothing waits for this, so reads work while Pausepoint is down. */
  start(): void {
    if (this.#heartbeat) return;
    this.#heartbeat = setInterval(() => this.#beat(), HEARTBEAT_MS);
    this.#beat();
  }

  /**
   * Gives the gate's decision, or throws if that has not come by `deadline`. The question then stays open, since it may
   * have been admitted: an admission is handed back, and any other decision goes to `onLate`.
   */
  async ask(request: EffectRequest, deadline: number, onLate: (decision: Decision) => void): Promise<Decision> {
    if (this.#owed.size >= unsentReports) throw new Error(`${unsentReports} earlier reports have not reached it yet.`);
    // A loop is seen only if its reads and its effects arrive in their order.
    if (this.#unsentReads > 0) await within(Math.min(READS_FIRST_MS, this.gateTimeoutMs / 10), this.#readsSent);
    const details = withoutMarks(request.details);
    const requestKey = randomUUID();
    const { signal } = this.#outOfTime;
    let failure: unknown = new Error("It did not answer in time.");
    let mayHaveArrived = false;
    let isLate = false;
    const asking = throughOutage(async () => {
      if (isLate && !mayHaveArrived) throw new Error("Nobody waits for the answer.");
      const question = { ...request, details, timeoutMs: this.#admissionMs, ...(isLate && { waitMs: 0 }) };
      return this.session.ask(question, { requestKey, signal }).catch((error) => {
        failure = error;
        mayHaveArrived ||= !neverConnected(error);
        throw error;
      });
    }, signal);

    const decision = await within(deadline - Date.now(), asking);
    // A process that was frozen may find the answer before its timer.
    if (decision && Date.now() <= deadline) return decision;
    isLate = true;
    const settling = asking.then(async (late) => {
      // An admission whose answer was lost for longer than it lasted comes back as a duplicate.
      const wasAdmitted =
        late.decision === "admitted" || (late.decision === "duplicate" && late.status !== "succeeded");
      if (wasAdmitted) await this.handBack(late, "Its admission came too late.");
      else onLate(late);
    });
    this.#owe(settling.catch(() => {}));
    throw failure;
  }

  handBack(effect: EffectRef, why: string): Promise<void> {
    return this.report(effect, { outcome: "failed", notPerformed: true, result: why });
  }

  /** Resolves once the report has arrived, or never will. */
  report(effect: EffectRef, report: EndReport): Promise<void> {
    const shown = { ...report, result: withoutMarks(report.result) };
    const sending = this.session.report(effect, shown, this.#outOfTime.signal).then(
      () => {},
      (error) => log(`Could not report effect ${effect.effectId} as ${report.outcome}. ${messageOf(error)}`),
    );
    this.#owe(sending);
    return sending;
  }

  /** Reads are reported one at a time, and nothing waits for them. While Pausepoint is down or slow, some are dropped. */
  recordRead(call: CallReport): void {
    if (this.#unsentReads >= unsentReads) return;
    this.#unsentReads++;
    const shown = { ...call, details: withoutMarks(call.details) };
    this.#readsSent = this.#readsSent.then(async () => {
      const signal = AbortSignal.timeout(this.gateTimeoutMs);
      if (!this.#hasEnded) await this.session.recordCall(shown, signal).catch(() => {});
      this.#unsentReads--;
    });
  }

  /**
   * Extends an admission until the function that this gives is called. `onUnknown` is called if Pausepoint stops waiting
   * for the effect: because an operator said so, or because the admission ran out during an outage.
   */
  keepAdmitted(effect: EffectRef, onUnknown: (cause: "operator" | "outage") => void): () => void {
    let inForceUntil = Date.now() + this.#admissionMs - this.gateTimeoutMs;
    let isKept = true;
    const timer = setInterval(async () => {
      const sentAt = Date.now();
      const extended = await this.session.extend(effect, this.#admissionMs).catch(() => undefined);
      if (!extended || !isKept) return;
      if (extended.status === "in_flight") inForceUntil = sentAt + this.#admissionMs;
      else {
        stop();
        onUnknown(Date.now() < inForceUntil ? "operator" : "outage");
      }
    }, EXTEND_EVERY_MS);
    function stop(): void {
      isKept = false;
      clearInterval(timer);
    }
    return stop;
  }

  /** Sends what is owed. A run that is not ended falls silent, and so outlasts a hold or a kill that is on it. */
  async close({ endsRun }: { endsRun: boolean }): Promise<void> {
    clearInterval(this.#heartbeat);
    const timer = setTimeout(() => this.#outOfTime.abort(), lastReportsMs);
    while (this.#owed.size > 0) await Promise.all(this.#owed);
    clearTimeout(timer);
    await within(GOODBYE_MS, this.#readsSent);
    // A later read would open a new run.
    this.#hasEnded = true;
    if (!endsRun) return;
    await within(GOODBYE_MS, Promise.resolve(this.#latestBeat));
    await this.session.end(AbortSignal.timeout(GOODBYE_MS)).catch((error) => this.#complain(error));
  }

  #owe(work: Promise<unknown>): void {
    const owed = work.finally(() => this.#owed.delete(owed));
    this.#owed.add(owed);
  }

  #beat(): void {
    this.#latestBeat = this.session.open().then(
      () => {
        this.#latestComplaint = undefined;
      },
      (error) => this.#complain(error),
    );
  }

  #complain(error: unknown): void {
    if (messageOf(error) !== this.#latestComplaint) log(messageOf(error));
    this.#latestComplaint = messageOf(error);
  }
}
