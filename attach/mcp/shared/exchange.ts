import type { JSONRPCMessage, JSONRPCRequest } from "@modelcontextprotocol/server";
import { type Answer, PROGRESS, type ServerMessage } from "./messages";

/** One request of a client's, and the way back to that client. It is answered once at most. */
export class Exchange {
  readonly request: JSONRPCRequest;
  /** On the wall clock, which goes on while a laptop sleeps. */
  readonly arrivedAt = Date.now();
  /** Resolves once it is answered or given up. */
  readonly closed: Promise<void>;
  readonly #send: (message: JSONRPCMessage) => void;
  readonly #givenUp = new AbortController();
  #close = (): void => {};
  #isOpen = true;

  constructor(request: JSONRPCRequest, send: (message: JSONRPCMessage) => void) {
    this.request = request;
    this.#send = send;
    this.closed = new Promise((resolve) => {
      this.#close = resolve;
    });
  }

  get isOpen(): boolean {
    return this.#isOpen;
  }

  /** Aborts when the client cancels or disconnects. */
  get givenUp(): AbortSignal {
    return this.#givenUp.signal;
  }

  giveUp(reason?: unknown): void {
    if (!this.#isOpen) return;
    this.#isOpen = false;
    this.#givenUp.abort(reason);
    this.#close();
  }

  answer(answer: Answer): void {
    if (!this.#isOpen) return;
    this.#isOpen = false;
    this.#send({ jsonrpc: "2.0", id: this.request.id, ...answer });
    this.#close();
  }

  /** Sends what belongs to this request. Progress goes under this request's own token, if it has one. */
  tell(message: ServerMessage): void {
    if (!this.#isOpen) return;
    const progressToken = this.request.params?._meta?.progressToken;
    if (message.method !== PROGRESS) this.#send(message);
    else if (progressToken !== undefined) this.#send({ ...message, params: { ...message.params, progressToken } });
  }

  tellProgress(progress: number, message: string): void {
    this.tell({ jsonrpc: "2.0", method: PROGRESS, params: { progress, message } });
  }
}
