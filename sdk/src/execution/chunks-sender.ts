import { type Assignment, chunkBytesOf, type Encoded, type Item, limits } from "../protocol/index.ts";
import { PausepointError } from "../support/errors.ts";
import type { Send } from "./link.ts";

type Source = Pick<Extract<Item, { type: "chunks" }>, "key" | "emitted">;

const NO_STREAMS =
  "the server is of version 0.1.0, or its upgrade from that version has not been finished. The run goes on without them";

/** Sends one execution's chunks, and keeps them within the limits. */
export class ChunkSender {
  readonly #stream: Assignment["stream"];
  readonly #send: Send;
  readonly #report: (problem: string, cause: unknown) => void;
  #isFirstStep = true;
  #hasWarned = false;
  #sentBytes = 0;
  #unansweredBytes = 0;

  constructor(stream: Assignment["stream"], send: Send, report: (problem: string, cause: unknown) => void) {
    this.#stream = stream;
    this.#send = send;
    this.#report = report;
  }

  /** Each step calls this once. Only an execution's first step can have been run before. */
  takeEmittedAtStart(): number {
    const emitted = this.#isFirstStep ? (this.#stream?.emitted ?? 0) : 0;
    this.#isFirstStep = false;
    return emitted;
  }

  send(source: Source, value: Encoded): void {
    if (!this.#stream) {
      if (!this.#hasWarned) this.#report("Its chunks are dropped", NO_STREAMS);
      this.#hasWarned = true;
      return;
    }
    const bytes = chunkBytesOf(value);
    if (this.#stream.bytes + this.#sentBytes + bytes > limits.streamBytes) {
      throw new PausepointError("stream_full", `stream_full: a run may emit ${limits.streamBytes} bytes in all`);
    }
    if (this.#unansweredBytes + bytes > limits.unsentChunkBytes) {
      const message = `stream_backlog: the run has emitted ${limits.unsentChunkBytes} bytes that the server has yet to store`;
      throw new PausepointError("stream_backlog", message);
    }
    this.#sentBytes += bytes;
    this.#unansweredBytes += bytes;
    void this.#send({ type: "chunks", ...source, values: [value] }).then(() => {
      this.#unansweredBytes -= bytes;
    });
  }
}
