import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";

export interface Posting {
  account: string;
  /** With the account and the run, it names one intended effect: two entries that share all three are a repeat. */
  ref: string;
  runId: string;
  body?: unknown;
  /** A posting whose key has been seen gives the first entry again. */
  idempotencyKey?: string;
  /** Only recorded, so that the sender can look the entry up. */
  requestId?: string;
}

export interface LedgerEntry extends Posting {
  id: number;
  at: string;
}

/** An append-only ledger in a file of JSON lines. Unless a posting has an idempotency key, it takes repeats. */
export class Ledger {
  readonly entries: LedgerEntry[];
  readonly #file: string;
  readonly #underWay = new Set<Posting>();

  constructor(file: string) {
    this.#file = file;
    const lines = existsSync(file) ? readFileSync(file, "utf8").split("\n").slice(0, -1) : [];
    this.entries = lines.map((line) => JSON.parse(line));
  }

  /** Like a real system, it goes on whether or not the sender still listens. Gives `undefined` if it is cancelled. */
  async post(posting: Posting, delayMs: number): Promise<LedgerEntry | undefined> {
    this.#underWay.add(posting);
    await delay(delayMs, undefined, { ref: false });
    if (!this.#underWay.delete(posting)) return undefined;
    const { idempotencyKey } = posting;
    const earlier = idempotencyKey && this.entries.find((entry) => entry.idempotencyKey === idempotencyKey);
    if (earlier) return earlier;
    const entry = { ...posting, id: this.entries.length + 1, at: new Date().toISOString() };
    appendFileSync(this.#file, `${JSON.stringify(entry)}\n`);
    this.entries.push(entry);
    return entry;
  }

  /**
   * Finds the request's entry in the ledger. If there is none, it cancels the request, so that a slow one cannot land
   * after `reconcile` has said that it did not happen.
   */
  findOrCancel(requestId: string): LedgerEntry | undefined {
    for (const posting of this.#underWay) if (posting.requestId === requestId) this.#underWay.delete(posting);
    return this.entries.find((entry) => entry.requestId === requestId);
  }
}
