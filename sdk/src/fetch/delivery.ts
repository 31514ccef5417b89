import type { Previews } from "../execution/previews.ts";
import type { Head } from "./recording.ts";
import type { ReadRequest } from "./request.ts";

/** The caller's side of one request: the promise of its response, and then the body. It is the same on a replay. */
export class Delivery {
  readonly response: Promise<Response>;
  /** How many pieces the caller has read. */
  piecesRead = 0;
  /** Aborts when the caller wants no more. */
  readonly givenUp = new AbortController();
  readonly #request: ReadRequest;
  readonly #key: string;
  readonly #previews: Previews;
  readonly #pieces: (Uint8Array | undefined)[] = [];
  #promised: { resolve(response: Response): void; reject(error: unknown): void } | undefined;
  #body: ReadableByteStreamController | undefined;
  #reading = false;
  /** Set once the call has settled. Only then may the caller learn how the response ended. */
  #end: { error: unknown } | "complete" | undefined;
  #over = false;

  constructor(request: ReadRequest, key: string, previews: Previews) {
    this.#request = request;
    this.#key = key;
    this.#previews = previews;
    this.response = new Promise((resolve, reject) => {
      this.#promised = { resolve, reject };
    });
  }

  get opened(): boolean {
    return this.#promised === undefined;
  }

  /** From now on the caller's signal gives the request up. */
  followSignal(): void {
    const { signal } = this.#request;
    if (signal?.aborted) this.#aborted();
    else if (signal && !this.#previews.frozen) {
      signal.addEventListener("abort", this.#aborted);
      this.#previews.onFreeze.add(this.#leaveSignal);
    }
  }

  open(head: Head, hasBody: boolean): void {
    const source: UnderlyingByteSource = {
      type: "bytes",
      start: (controller) => {
        this.#body = controller;
      },
      pull: () => {
        this.#reading = true;
        this.#advance();
      },
      cancel: () => {
        this.#close();
        this.givenUp.abort();
      },
    };
    const body = hasBody ? new ReadableStream(source) : null;
    this.#previews.showing(this.#key);
    this.#promised?.resolve(responseOf(body, head, this.#request.asked.url));
    this.#promised = undefined;
  }

  add(piece: Uint8Array): void {
    this.#pieces.push(piece);
    this.#advance();
  }

  /** The call has settled. The caller gets the remaining pieces, and then this end. */
  settle(end: { error: unknown } | "complete"): void {
    this.#end = end;
    this.#advance();
  }

  /** Fails at once, whatever is left to read. */
  fail(error: unknown): void {
    if (this.#over) return;
    this.#close();
    this.#promised?.reject(error);
    this.#body?.error(error);
  }

  readonly #aborted = () => {
    this.givenUp.abort(this.#request.signal?.reason);
    this.#advance();
  };

  /** A signal that outlives the run, such as a process's, would otherwise keep the step and its state in memory. */
  readonly #leaveSignal = () => {
    this.#request.signal?.removeEventListener("abort", this.#aborted);
    this.#previews.onFreeze.delete(this.#leaveSignal);
  };

  #advance(): void {
    const { aborted, reason } = this.givenUp.signal;
    const end = this.#end;
    const piece = this.#pieces[this.piecesRead];
    if (aborted && end) this.fail(reason);
    if (this.#over || aborted || (this.#body && !this.#reading)) return;
    if (piece) {
      if (end || !this.#previews.frozen) this.#give(piece);
    } else if (end === "complete") this.#complete();
    else if (end) this.fail(end.error);
  }

  #complete(): void {
    this.#close();
    this.#body?.close();
    this.#body?.byobRequest?.respond(0);
  }

  #give(piece: Uint8Array): void {
    this.#pieces[this.piecesRead++] = undefined;
    this.#reading = false;
    this.#previews.showing(this.#key);
    // A byte stream takes over the buffer that it is given, so it gets a copy.
    this.#body?.enqueue(new Uint8Array(piece));
  }

  #close(): void {
    this.#over = true;
    this.#leaveSignal();
  }
}

function responseOf(body: ReadableStream | null, { status, statusText, headers, redirectedTo }: Head, url: string) {
  // The constructor takes no URL, and refuses some statuses that servers do send.
  const fixed = { status, statusText, type: "basic", url: redirectedTo ?? url, redirected: redirectedTo !== undefined };
  const complete = (response: Response): Response => {
    const clone = () => complete(Response.prototype.clone.call(response));
    for (const [name, value] of Object.entries({ ...fixed, clone })) {
      Object.defineProperty(response, name, { value, configurable: true, writable: true });
    }
    return response;
  };
  return complete(new Response(body, { status: Math.min(status, 599), headers }));
}
