import type { EffectRef, EndReport } from "@/attach/gate/session";
import type { Exchange } from "@/attach/mcp/shared/exchange";
import { isRequest, type ServerMessage, toolError } from "@/attach/mcp/shared/messages";
import { UpstreamError } from "@/attach/mcp/upstream/link";
import { failureAnswer, type Upstream } from "@/attach/mcp/upstream/upstream";
import { messageOf } from "@/sdk/src/support/text";
import { Admission, type AdmissionOptions } from "./admission";
import type { AttachedRun } from "./attached-run";
import { Call } from "./call";
import { followTask, outcomeOf, outcomeOfFailure, taskIn } from "./outcome";
import { asAnswerToRetry, type Caller, fingerprintOf, KeptAnswers } from "./retries";

interface EffectsOptions extends AdmissionOptions {
  upstream: Upstream;
  caller: Caller;
  onUnrelated(message: ServerMessage): void;
}

/** An operator can no longer stop the wait for a call whose admission has run out, so an exit waits only this long. */
const EXPIRED_WAIT_MS = 600_000;

const stopping = (tool: string) => `"${tool}" was not performed, because the gateway is shutting down.`;
const unknown = (tool: string, why: string) =>
  `"${tool}" was begun, and may or may not have been performed. ${why} Do not repeat it until you know which.`;

/** One client's tool calls that are effects. Each is performed only if admitted, only once, and then seen to its end. */
export class Effects {
  readonly #options: EffectsOptions;
  readonly #run: AttachedRun;
  readonly #admission: Admission;
  readonly #kept = new KeptAnswers();
  /** The calls that a retry can join, each with the moment at which the gate first answered it. */
  readonly #joinable = new Map<Call, Promise<unknown>>();
  readonly #underWay = new Set<Promise<void>>();
  #isDraining = false;

  constructor(options: EffectsOptions) {
    this.#options = options;
    this.#run = options.run;
    this.#admission = new Admission(options);
  }

  async call(exchange: Exchange, headers: Record<string, string>): Promise<void> {
    const { caller } = this.#options;
    const fingerprint = fingerprintOf(exchange.request);
    for (;;) {
      if (!exchange.isOpen) return;
      const equals = [...this.#joinable.keys()].filter((call) => call.fingerprint === fingerprint);
      const retried = equals.find((call) => call.isRetriedBy(exchange));
      if (retried) return retried.join(exchange);
      // Copies that are to wait become one, and only the gate's answer to the first says whether they are to wait.
      const undecided = this.#options.waitMs > 0 && equals.find(({ stage }) => stage === "asking");
      if (!undecided) break;
      await this.#joinable.get(undecided);
    }

    const kept = this.#kept.take(fingerprint);
    if (kept) return exchange.answer(asAnswerToRetry(kept, exchange.request, caller));
    const call = new Call(fingerprint, exchange, caller);
    if (this.#isDraining) return call.answerAll(toolError(call.request, stopping(call.name)));
    const work = this.#carryOut(call, headers).finally(() => this.#underWay.delete(work));
    this.#underWay.add(work);
    await work;
  }

  cancelledLate(requestId: unknown): void {
    this.#kept.markUnread(requestId);
  }

  /** Refuses the calls that have not been admitted, and waits for the ends of those that have. */
  async drain(): Promise<void> {
    this.#isDraining = true;
    for (const call of this.#joinable.keys())
      if (call.stage !== "performing") call.answerAll(toolError(call.request, stopping(call.name)));
    await Promise.allSettled(this.#underWay);
  }

  async #carryOut(call: Call, headers: Record<string, string>): Promise<void> {
    let decided = (): void => {};
    this.#joinable.set(call, new Promise<void>((resolve) => (decided = resolve)));
    const effect = await this.#admission.admit(call, () => {
      call.stage = "held";
      decided();
    });
    if (effect) call.stage = "performing";
    else this.#joinable.delete(call);
    decided();
    if (effect) await this.#seeToEnd(call, effect, headers);
  }

  /** Resolves at the call's end, or when nobody is to wait for that any longer. A later end is still reported. */
  #seeToEnd(call: Call, effect: EffectRef, headers: Record<string, string>): Promise<void> {
    return new Promise((resolve, reject) => {
      const stopExtending = this.#run.keepAdmitted(effect, (cause) => {
        if (cause === "outage") return void setTimeout(resolve, EXPIRED_WAIT_MS).unref();
        call.answerAll(toolError(call.request, unknown(call.name, "An operator stopped the wait for it.")));
        this.#joinable.delete(call);
        resolve();
      });
      this.#perform(call, headers)
        .finally(stopExtending)
        .then((end) => {
          // Until the gate knows of an unknown end it would admit a repeat, so until then a repeat gets the same answer.
          void this.#run.report(effect, end).then(() => this.#joinable.delete(call));
          resolve();
        }, reject);
    });
  }

  /** The client's cancellation is not passed on, since a server that got it would not say how the call ended. */
  async #perform(call: Call, headers: Record<string, string>): Promise<EndReport> {
    const { upstream, onUnrelated } = this.#options;
    const onMessage = (message: ServerMessage): void => {
      if (call.listener) call.listener.tell(message);
      else if (isRequest(message)) onUnrelated(message);
    };
    try {
      const answer = await upstream.ask(call.request, { headers, onMessage });
      const end = outcomeOf(answer);
      const isUnread = call.waiting.length === 0;
      call.deliver(answer);
      if (end.outcome === "unknown") return end;
      this.#joinable.delete(call);
      this.#kept.keep(call.fingerprint, call.latest, answer, { isUnread });
      const task = taskIn(answer);
      return task ? await followTask(upstream, call.request, task) : end;
    } catch (error) {
      const end = outcomeOfFailure(error);
      if (end.outcome === "unknown") {
        call.answerAll(toolError(call.request, unknown(call.name, messageOf(error))));
        return end;
      }
      this.#joinable.delete(call);
      const notPerformed = toolError(call.request, `"${call.name}" was not performed. ${messageOf(error)}`);
      call.answerAll(error instanceof UpstreamError && error.said ? failureAnswer(error) : notPerformed);
      return end;
    }
  }
}
