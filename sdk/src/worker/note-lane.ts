import { limits, type Note } from "../protocol/index.ts";
import { delay, nextMacrotask } from "../support/time.ts";
import { isAboutContents, type PostBatch, resendDelayMs } from "./batch-request.ts";
import type { Report } from "./report.ts";

const MOST_WAITING = 20_000;
const REQUEST_BYTES = 1024 * 1024;

/** Sends notes, in requests of their own. Past its bound it forgets the oldest. */
export class NoteLane {
  readonly #post: PostBatch;
  readonly #report: Report;
  readonly #closed: AbortSignal;
  /** As JSON. Only a run's latest `draining` note matters, so those are kept under the run. */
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
      if (!isAboutContents(error)) throw error;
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
