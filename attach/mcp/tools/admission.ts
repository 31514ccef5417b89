import { randomUUID } from "node:crypto";
import { setImmediate } from "node:timers/promises";
import type { EffectRef } from "@/attach/gate/session";
import { failureOf, refusalOf } from "@/attach/gate/words";
import { toolError } from "@/attach/mcp/shared/messages";
import { sessionLimits } from "@/lib/contract/engine/codes";
import type { AttachedRun, Decision } from "./attached-run";
import type { Call } from "./call";

export interface AdmissionOptions {
  run: AttachedRun;
  /** How long a held call waits for the gate to open. */
  waitMs: number;
  waitToolName(): string;
}

/** A question that is dropped could still be admitted, so a wait is made of short ones, each heard to its end. */
const ONE_WAIT_MS = 1000;

/** Takes calls through the gate. */
export class Admission {
  readonly #options: AdmissionOptions;
  /** Held calls, whose retries ask under the same key, and rejections that came too late to be passed on. */
  #remembered: { fingerprint: string; key: string; decision: Decision }[] = [];

  constructor(options: AdmissionOptions) {
    this.#options = options;
  }

  /** Gives the effect if the call is to be performed now. If not, it has answered whoever waits. */
  async admit(call: Call, onHeld: () => void): Promise<EffectRef | undefined> {
    const { run, waitMs } = this.#options;
    const earlier = this.#remembered.find(({ fingerprint }) => fingerprint === call.fingerprint);
    this.#remembered = this.#remembered.filter((other) => other !== earlier);
    const key = earlier?.key ?? randomUUID();
    try {
      let decision =
        earlier?.decision.decision === "rejected"
          ? earlier.decision
          : await this.#ask(call, key, 0, call.first.arrivedAt);
      for (let round = 1; decision.decision === "held" && waitMs > 0; round++) {
        for (const exchange of call.waiting) {
          if (Date.now() - exchange.arrivedAt >= waitMs) exchange.answer(this.#refusal(call, decision));
          // It stays below 1, since progress must rise and the tool's own may follow.
          else exchange.tellProgress(round / (round + 1), `Not performed yet. ${decision.reason}`);
        }
        if (call.waiting.length === 0) break;
        onHeld();
        decision = await this.#ask(call, key, ONE_WAIT_MS, Date.now());
      }

      if (decision.decision === "admitted") {
        // A cancellation that arrived together with the admission is read first.
        await setImmediate();
        if (call.waiting.length > 0) return decision;
        void run.handBack(decision, "Its client had given it up.");
      } else {
        if (decision.decision === "held" || call.waiting.length === 0) this.#remember(call, key, decision);
        call.answerAll(this.#refusal(call, decision));
      }
    } catch (error) {
      call.answerAll(toolError(call.request, failureOf(call.name, error)));
    }
    return undefined;
  }

  #ask(call: Call, key: string, waitMs: number, from: number): Promise<Decision> {
    // Without details the gate would take no call for the repeat of an unknown one.
    const request = { key, name: call.name, details: call.request.params?.arguments ?? {}, waitMs };
    const deadline = from + waitMs + this.#options.run.gateTimeoutMs;
    return this.#options.run.ask(request, deadline, (late) => this.#remember(call, key, late));
  }

  #remember({ fingerprint }: Call, key: string, decision: Decision): void {
    if (decision.decision === "duplicate") return;
    this.#remembered = [...this.#remembered, { fingerprint, key, decision }].slice(-sessionLimits.heldEffects);
  }

  #refusal(call: Call, decision: Decision) {
    const howToWait = `Call "${this.#options.waitToolName()}" to wait for the resume, and then repeat this call.`;
    return toolError(call.request, refusalOf(call.name, decision, howToWait));
  }
}
