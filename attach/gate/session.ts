/** The gate API as the gateway and the hooks use it. Each failure is a PausepointError. */
import { randomUUID } from "node:crypto";
import { setTimeout } from "node:timers/promises";
import type { GateAnswer, OpenedSession, SessionEffect, SessionView } from "@/lib/contract/engine/sessions";
import type { InputOf } from "@/lib/contract/operations";
import { isTransient, type Request, statusOf, type Transport } from "@/sdk/src/http/transport";
import { limits } from "@/sdk/src/protocol";
import { abridge } from "./abridge";

export type SessionOptions = Omit<InputOf<"openSession">, "ifKilled">;
export type EffectRequest = Omit<InputOf<"askGate">, "sessionId">;
export type EndReport = Omit<InputOf<"endSessionEffect">, "sessionId" | "effectId">;
export type CallReport = Omit<InputOf<"recordSessionCall">, "sessionId">;

/** An effect's reports go to the run that admitted it, although the session may have a newer run by then. */
export interface EffectRef {
  sessionId: string;
  effectId: string;
}

/** Half the server's limit, since its encoding may make a value longer. */
const MOST_SHOWN_BYTES = limits.detailsBytes / 2;
const RETRY_MS = { first: 100, most: 2000 };
/** How long the server may take to answer, beyond any wait that it was asked for. */
const ANSWER_MS = 5000;

export class Session {
  readonly #transport: Transport;
  readonly #options: SessionOptions;
  #id: string | undefined;

  constructor(transport: Transport, options: SessionOptions) {
    this.#transport = transport;
    this.#options = options;
  }

  /** Opens the run, or tells the server that its agent is still there. A run that was killed stays killed. */
  async open(signal?: AbortSignal): Promise<OpenedSession> {
    const run = await this.#post<OpenedSession>("/sessions", { ...this.#options, ifKilled: "stay" }, { signal });
    this.#id = run.id;
    return run;
  }

  /**
   * Asks the gate, once. To fetch a lost answer, ask again with the same `requestKey`. If the run has ended meanwhile, as
   * a silent one does, this opens the next.
   */
  ask(
    request: EffectRequest,
    { requestKey = randomUUID(), signal }: { requestKey?: string; signal?: AbortSignal } = {},
  ): Promise<GateAnswer & EffectRef> {
    const body = { ...request, details: abridge(request.details, MOST_SHOWN_BYTES) };
    const options = {
      signal,
      headers: { "idempotency-key": requestKey },
      timeoutMs: (request.waitMs ?? 0) + ANSWER_MS,
    };
    return this.#inRun(signal, async (sessionId) => ({
      ...(await this.#post<GateAnswer>(`/sessions/${sessionId}/effects`, body, options)),
      sessionId,
    }));
  }

  /** Given `waitMs`, it waits that long for the gate to open, or for an operator to reject something. */
  read(waitMs = 0, signal?: AbortSignal): Promise<SessionView> {
    const options = { method: "GET", signal, timeoutMs: waitMs + ANSWER_MS } as const;
    return this.#inRun(signal, (id) => this.#transport.json({ ...options, path: `/sessions/${id}?waitMs=${waitMs}` }));
  }

  extend({ sessionId, effectId }: EffectRef, timeoutMs: number): Promise<SessionEffect> {
    return this.#post(`/sessions/${sessionId}/effects/${effectId}/extend`, { timeoutMs });
  }

  /** Keeps trying through an outage, until `signal` aborts. */
  report({ sessionId, effectId }: EffectRef, report: EndReport, signal: AbortSignal): Promise<SessionEffect> {
    const body = { ...report, result: abridge(report.result, MOST_SHOWN_BYTES) };
    return throughOutage(() => this.#post(`/sessions/${sessionId}/effects/${effectId}/end`, body, { signal }), signal);
  }

  /** Tries once. A call that is lost only goes uncounted. */
  async recordCall(call: CallReport, signal: AbortSignal): Promise<void> {
    const body = { ...call, details: abridge(call.details, MOST_SHOWN_BYTES) };
    await this.#inRun(signal, (sessionId) => this.#post(`/sessions/${sessionId}/calls`, body, { signal }));
  }

  /** Ends the run, if one has been opened. Its open effects become unknown. */
  async end(signal?: AbortSignal): Promise<void> {
    if (this.#id !== undefined) await this.#post(`/sessions/${this.#id}/end`, {}, { signal });
  }

  async #inRun<Answer>(signal: AbortSignal | undefined, send: (id: string) => Promise<Answer>): Promise<Answer> {
    try {
      return await send(this.#id ?? (await this.open(signal)).id);
    } catch (error) {
      const status = statusOf(error);
      if (this.#id === undefined || (status !== 409 && status !== 404)) throw error;
      return send((await this.open(signal)).id);
    }
  }

  #post<Answer>(path: string, body: object, options: Partial<Request> = {}): Promise<Answer> {
    return this.#transport.json({ method: "POST", path, body: JSON.stringify(body), timeoutMs: ANSWER_MS, ...options });
  }
}

/** Sends a request again while the server cannot be reached. Once `signal` has aborted, it throws the latest failure. */
export async function throughOutage<Answer>(send: () => Promise<Answer>, signal: AbortSignal): Promise<Answer> {
  for (let delayMs = RETRY_MS.first; ; delayMs = Math.min(delayMs * 2, RETRY_MS.most)) {
    try {
      return await send();
    } catch (error) {
      if (!isTransient(error)) throw error;
      await setTimeout(delayMs, undefined, { signal }).catch(() => Promise.reject(error));
    }
  }
}
