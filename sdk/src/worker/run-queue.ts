import type { Link, Received } from "../execution/link.ts";
import type { Answer, Item, Note, RevokeReason, RunRef } from "../protocol/index.ts";
import { limits } from "../protocol/index.ts";
import { elapsedMs, now, startStopwatch } from "../support/time.ts";

/** An item past this size travels alone, and the small ones of one run share a request up to it. */
export const LARGE_BYTES = 256 * 1024;
/** How long an item that nothing waits for may wait to share a request. */
const LINGER_MS = 25;
/** The items of a slow step may wait longer on a crowded worker, but for no more than this share of the step's time. */
const LINGER_SHARE = 0.01;
/** How far a run may get ahead of its commits. The time also bounds how long quick steps keep the event loop. */
const AHEAD = { items: 16, bytes: 64 * 1024, ms: 20 };

interface Queued {
  type: Item["type"];
  /** Gives the text to send now. */
  json(): string;
  bytes: number;
  dueAt: number;
  answered: Promise<Received>;
  resolve(answer: Received): void;
}

export interface QueueListener {
  /** The longest that the items of a slow step may wait to share a request. */
  readonly patienceMs: number;
  /** It has something new to send. */
  wake(queue: RunQueue): void;
  note(note: Note): void;
}

/** The server dates the signal back from a stop's arrival, so the time that the stop waits here must be counted in. */
function textOf(item: Item): () => string {
  if (item.type === "stopped") {
    const queuedAt = now();
    return () => JSON.stringify({ ...item, sinceSignalMs: item.sinceSignalMs + elapsedMs(queuedAt) });
  }
  const json = JSON.stringify(item);
  return () => json;
}

/** An admission cannot have been given before the request was sent and had waited its turn in the server. */
function withExpiry(answer: Answer, msSinceSent: () => number, queuedMs: number): Received {
  const validForMs = answer.type === "admitted" ? answer.validForMs : undefined;
  return validForMs === undefined ? answer : { ...answer, hasExpired: () => msSinceSent() - queuedMs >= validForMs };
}

/** The items of one run and epoch that have no answer yet, in order. */
export class RunQueue implements Link {
  readonly ref: RunRef;
  inFlight = false;
  /** Requests for the current items that have failed. */
  failures = 0;
  notBefore = 0;
  /** A request that it shared was refused whole, so it goes by itself until it is known not to be the cause. */
  suspect = false;
  readonly #listener: QueueListener;
  #items: Queued[] = [];
  #firstSeq = 1;
  /** How many of the first items have been sent. They are sent again unchanged until they are answered. */
  #sent = 0;
  #revoked: RevokeReason | undefined;
  #closed = false;
  #answeredAt = Number.NEGATIVE_INFINITY;
  #stepBeganAt = now();
  #lastStepMs = 0;
  #hurried = false;
  #msSinceSent = startStopwatch();

  constructor(ref: RunRef, listener: QueueListener) {
    this.ref = ref;
    this.#listener = listener;
  }

  get empty(): boolean {
    return this.#items.length === 0;
  }

  get length(): number {
    return this.#items.length;
  }

  get keepsUp(): boolean {
    const bytes = this.#items.reduce((sum, item) => sum + item.bytes, 0);
    return this.#items.length < AHEAD.items && bytes < AHEAD.bytes && now() - this.#answeredAt < AHEAD.ms;
  }

  get dueAt(): number {
    const earliest = this.#items.reduce((time, { dueAt }) => Math.min(time, dueAt), Number.POSITIVE_INFINITY);
    return Math.max(this.notBefore, earliest);
  }

  /** Of the items that the next request would carry. */
  get bytes(): number {
    return this.#next().reduce((sum, { bytes }) => sum + bytes, 0);
  }

  send(item: Item): Promise<Received> {
    if (this.#revoked && (this.#closed || item.type !== "effect_ended")) {
      return Promise.resolve({ type: "revoked", reason: this.#revoked });
    }
    const json = textOf(item);
    const bytes = Buffer.byteLength(json());
    const stale = item.type === "progress" ? this.#unsent("progress") : undefined;
    if (stale) return Object.assign(stale, { json, bytes }).answered;

    const time = now();
    const dueAt = time + this.#lingerMs(item, time);
    if (item.type === "checkpoint") [this.#lastStepMs, this.#stepBeganAt] = [time - this.#stepBeganAt, time];
    let resolve: Queued["resolve"] = () => {};
    const answered = new Promise<Received>((settle) => {
      resolve = settle;
    });
    this.#items.push({ type: item.type, json, bytes, dueAt, answered, resolve });
    this.#listener.wake(this);
    return answered;
  }

  hurry(): void {
    this.#hurried = true;
    for (const item of this.#items) item.dueAt = 0;
    if (!this.empty) this.#listener.wake(this);
  }

  note(note: Note): void {
    // Small items that are merely waiting their turn will arrive no later than a note that says so.
    const isRedundant = note.type === "draining" && note.waitingOn === "checkpoint" && this.#isLight;
    if (!isRedundant) this.#listener.note(note);
  }

  /** The next items, as the JSON of a RunBatch. */
  take(): string {
    const items = this.#next();
    this.#sent = items.length;
    this.inFlight = true;
    this.#msSinceSent = startStopwatch();
    const { runId, epoch } = this.ref;
    const head = JSON.stringify({ runId, epoch, firstSeq: this.#firstSeq }).slice(0, -1);
    return `${head},"items":[${items.map(({ json }) => json()).join(",")}]}`;
  }

  /** Takes the answers to what `take` gave. Returns the server's reason if some must be sent again. */
  accept(answers: Answer[], queuedMs: number): string | undefined {
    const again: Queued[] = [];
    let refused = false;
    for (const answer of answers.slice(0, this.#sent)) {
      if (answer.type === "retry") return answer.message;
      const item = this.#items.shift() as Queued;
      this.#answeredAt = now();
      this.#firstSeq++;
      this.#sent--;
      // An effect's end that was refused only for what came before it is still wanted, as a late result.
      if (refused && answer.type === "refused" && item.type === "effect_ended") again.push(item);
      else item.resolve(withExpiry(answer, this.#msSinceSent, queuedMs));
      refused ||= answer.type === "refused";
      if (answer.type === "revoked") this.revoke(answer.reason);
      if (answer.type === "refused") this.revoke("lost");
    }
    this.#items.splice(this.#sent, 0, ...again);
    return this.#sent > 0 ? "the server left some items unanswered" : undefined;
  }

  /** Drops what has not been sent, but for the ends of effects. */
  revoke(reason: RevokeReason): void {
    this.#revoked = reason;
    for (const item of this.#items.splice(this.#sent)) {
      if (item.type === "effect_ended") this.#items.push(item);
      else item.resolve({ type: "revoked", reason });
    }
  }

  /** The worker has gone: nothing more can be sent. */
  close(): void {
    this.#closed = true;
    this.#revoked ??= "lost";
    this.#sent = 0;
    for (const item of this.#items.splice(0)) item.resolve({ type: "revoked", reason: this.#revoked });
  }

  #lingerMs({ type }: Item, time: number): number {
    // The first item of an epoch is the proof that the resume worked.
    if (this.#hurried || (this.#firstSeq === 1 && this.empty)) return 0;
    const stepMs = Math.max(this.#lastStepMs, time - this.#stepBeganAt);
    const patienceMs = Math.floor(Math.min(this.#listener.patienceMs, stepMs * LINGER_SHARE));
    if (type === "progress" || type === "call_started") return Math.max(LINGER_MS, patienceMs);
    return type === "call_ended" || type === "checkpoint" ? patienceMs : 0;
  }

  get #isLight(): boolean {
    const isLast = this.#items.at(-1)?.type === "stopped";
    const isBehindARequest = this.inFlight && this.#sent < this.#items.length;
    return isLast && !isBehindARequest && this.failures === 0 && this.#items.every(({ bytes }) => bytes < AHEAD.bytes);
  }

  #next(): Queued[] {
    if (this.#sent > 0) return this.#items.slice(0, this.#sent);
    let bytes = 0;
    const end = this.#items.findIndex((item, index) => {
      bytes += item.bytes;
      return index > 0 && (bytes > LARGE_BYTES || index === limits.itemsPerRun);
    });
    return end === -1 ? this.#items : this.#items.slice(0, end);
  }

  #unsent(type: Item["type"]): Queued | undefined {
    return this.#items.find((item, index) => index >= this.#sent && item.type === type);
  }
}
