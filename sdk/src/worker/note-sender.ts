import { limits, type Note } from "../protocol/index.ts";
import { delay, nextMacrotask } from "../support/time.ts";
import type { Report } from "./report.ts";
import { isRefusalOfBody, type PostBatch, resendDelayMs } from "./requests.ts";

const MOST_WAITING = 20_000;
const REQUEST_BYTES = 1024 * 1024;

/** Sends notes, in requests that carry no items. If too many are waiting, it drops the oldest. */
export class NoteSender {
  readonly #post: PostBatch;
  readonly #report: Report;
  readonly #closed: AbortSignal;
  /**
   * The unsent notes, as JSON. Only a run's latest `draining` note matters, so those are keyed by run and replace one
   * another.
   */
  readonly #waiting = new Map<string | symbol, string>();
  #sending: Promise<void> | undefined;

  constructor(post: PostBatch, report: Report, closed: AbortSignal) {
    this.#post = post;
    this.#report = report;
    this.#closed = closed;
  }

  add(note: Note): void {
    if (this.#closed.aborted) return;
    this.#waiting.set(note.type === "draining" ? `${note.runId} ${note.epoch}` : Symbol(), JSON.stringify(note));
    const [oldest] = this.#waiting.keys();
    if (oldest && this.#waiting.size > MOST_WAITING) this.#waiting.delete(oldest);
    this.#sending ??= this.#sendAll();
  }

  async flushed(): Promise<void> {
    await this.#sending;
  }

  async #sendAll(): Promise<void> {
    await nextMacrotask();
    let failures = 0;
    while (this.#waiting.size > 0 && !this.#closed.aborted) {
      try {
        await this.#send(this.#next());
        failures = 0;
      } catch {
        await delay(resendDelayMs(++failures), this.#closed);
      }
    }
    this.#sending = undefined;
  }

  #next(): [string | symbol, string][] {
    const notes: [string | symbol, string][] = [];
    let bytes = 0;
    for (const note of this.#waiting) {
      if (notes.length === limits.notesPerBatch || bytes > REQUEST_BYTES) break;
      notes.push(note);
      bytes += note[1].length;
    }
    return notes;
  }

  /** Halves a refused request until the note at fault is found, and drops that one. */
  async #send(notes: [string | symbol, string][]): Promise<void> {
    try {
      await this.#post(`{"runs":[],"notes":[${notes.map(([, json]) => json).join(",")}]}`);
    } catch (error) {
      if (!isRefusalOfBody(error)) throw error;
      if (notes.length > 1) {
        const half = Math.ceil(notes.length / 2);
        await this.#send(notes.slice(0, half));
        return this.#send(notes.slice(half));
      }
      this.#report(error);
    }
    for (const [key, json] of notes) if (this.#waiting.get(key) === json) this.#waiting.delete(key);
  }
}
