/**
 * Tells a silent connection from a slow statement, which no time-out on statements can do.
 *
 * When answers are late, the watchdog asks PostgreSQL, over a new connection, how many of the pool's backends are at
 * work. A statement that is slow, or that waits for a lock, has one. If more connections wait than backends work, twice
 * in a row, then a statement or its answer has been lost on the way. If PostgreSQL cannot be asked, the pool counts as
 * silent once none of its connections has answered for a longer time.
 *
 * Time is counted in ticks, so that a stall of this process is not held against the database.
 */
import { setTimeout } from "node:timers/promises";
import type { Unanswered, Wait } from "./unanswered";

const TICKS_IN_TIMEOUT = 8;
const TICKS_UNTIL_LATE = 4;
const TICKS_BETWEEN_QUESTIONS = 3;
/** The time-outs that a new connection has to answer in. */
export const TIMEOUTS_UNTIL_UNREACHABLE = 2.5;
/** A backend looks idle while a large statement is on its way, which earns one more time-out for this many bytes. */
const BYTES_IN_TIMEOUT = 2 * 1024 * 1024;

export interface WatchedPool {
  unanswered: Unanswered;
  /** Undefined if there is no telling. */
  countBusyBackends(sinceMs: number): Promise<number | undefined>;
}

function isLate({ ticks, parameters }: Wait): boolean {
  if (ticks < TICKS_UNTIL_LATE) return false;
  const sizeOf = (value: unknown) => (typeof value === "string" || value instanceof Uint8Array ? value.length : 0);
  const bytes = parameters.reduce<number>((sum, value) => sum + sizeOf(value), 0);
  return ticks >= TICKS_UNTIL_LATE + Math.floor((bytes / BYTES_IN_TIMEOUT) * TICKS_IN_TIMEOUT);
}

/** Resolves once the pool has gone silent, with true, or once `stop` is aborted. */
export async function untilSilent(pool: WatchedPool, timeoutMs: number, stop: AbortSignal): Promise<boolean> {
  const { unanswered } = pool;
  const tickMs = timeoutMs / TICKS_IN_TIMEOUT;
  const rest = (ticks: number) => setTimeout(ticks * tickMs, undefined, { ref: false });
  let answersSeen = 0;
  let ticksWithNoAnswer = 0;
  const ticking = setInterval(() => {
    const waits = unanswered.list();
    for (const wait of waits) wait.ticks++;
    ticksWithNoAnswer = waits.length > 0 && unanswered.answers === answersSeen ? ticksWithNoAnswer + 1 : 0;
    answersSeen = unanswered.answers;
  }, tickMs).unref();

  /** Those of `waits` that have had no answer since this was called. */
  function stillWaiting(waits: Wait[]): () => Wait[] {
    const answersOf = new Map(waits.map((wait) => [wait, wait.answers]));
    return () => unanswered.list().filter((wait) => answersOf.get(wait) === wait.answers);
  }

  async function isSilent(): Promise<boolean> {
    const late = stillWaiting(unanswered.list().filter(isLate));
    for (let question = 0; question < 2; question++) {
      if (late().length === 0 || stop.aborted) return false;
      const busy = await pool.countBusyBackends(tickMs);
      // This rest also lets an answer arrive that was on its way when the backends were counted.
      await rest(question === 0 ? TICKS_BETWEEN_QUESTIONS : 1);
      if (busy === undefined) return ticksWithNoAnswer >= TIMEOUTS_UNTIL_UNREACHABLE * TICKS_IN_TIMEOUT;
      if (late().length <= busy) return false;
    }
    return true;
  }

  try {
    while (!stop.aborted) {
      if (await isSilent()) return !stop.aborted;
      await rest(1);
    }
    return false;
  } finally {
    clearInterval(ticking);
  }
}
