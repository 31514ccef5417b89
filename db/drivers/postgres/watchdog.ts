/**
 * The watchdog finds connections to PostgreSQL that have gone silent, as they do when a failover or a firewall drops
 * their packets without closing them. A time-out on statements cannot do this, because it would also end statements
 * that are only slow or are waiting for a lock.
 *
 * 1. `Unanswered` tracks the connections that are waiting for an answer. One that has waited for half of the time-out
 *    is late.
 * 2. When some are late, the watchdog opens a new connection and asks PostgreSQL how many of the pool's backends are at
 *    work. A statement that is slow, or that waits for a lock, has a backend at work on it.
 * 3. If more connections are late than backends are at work, twice in a row, then a statement or its answer has been
 *    lost on the way. The pool is silent, and `Pool` replaces all of its connections.
 * 4. If PostgreSQL cannot be asked, the pool counts as silent once none of its connections has had an answer for two
 *    and a half time-outs.
 *
 * Time is counted in the ticks of a timer and not read from a clock. When this process stalls, the timer stalls with
 * it, so the stall is not mistaken for a silent database.
 */
import { setTimeout } from "node:timers/promises";
import type { Unanswered, Wait } from "./unanswered";

const TICKS_IN_TIMEOUT = 8;
const TICKS_UNTIL_LATE = 4;
const TICKS_BETWEEN_QUESTIONS = 3;
/** A new connection has this many times the time-out to answer, before the database counts as unreachable. */
export const TIMEOUTS_UNTIL_UNREACHABLE = 2.5;
/** A backend looks idle while a large statement is still being sent, so each this many bytes add one more time-out. */
const BYTES_IN_TIMEOUT = 2 * 1024 * 1024;

export interface WatchedPool {
  unanswered: Unanswered;
  /** Gives undefined if PostgreSQL cannot be asked, or cannot say. */
  countBusyBackends(sinceMs: number): Promise<number | undefined>;
}

function isLate({ ticks, parameters }: Wait): boolean {
  if (ticks < TICKS_UNTIL_LATE) return false;
  const sizeOf = (value: unknown) => (typeof value === "string" || value instanceof Uint8Array ? value.length : 0);
  const bytes = parameters.reduce<number>((sum, value) => sum + sizeOf(value), 0);
  return ticks >= TICKS_UNTIL_LATE + Math.floor((bytes / BYTES_IN_TIMEOUT) * TICKS_IN_TIMEOUT);
}

/** Resolves with true once the pool has gone silent, or with false once `stop` is aborted. */
export async function untilSilent(pool: WatchedPool, timeoutMs: number, stop: AbortSignal): Promise<boolean> {
  const { unanswered } = pool;
  const tickMs = timeoutMs / TICKS_IN_TIMEOUT;
  const waitTicks = (ticks: number) => setTimeout(ticks * tickMs, undefined, { ref: false });
  let answersSeen = 0;
  let ticksWithNoAnswer = 0;
  const ticking = setInterval(() => {
    const waits = unanswered.list();
    for (const wait of waits) wait.ticks++;
    ticksWithNoAnswer = waits.length > 0 && unanswered.answers === answersSeen ? ticksWithNoAnswer + 1 : 0;
    answersSeen = unanswered.answers;
  }, tickMs).unref();

  /** Gives a function that lists those of `waits` which have had no answer since this call. */
  function stillWaiting(waits: Wait[]): () => Wait[] {
    const answersOf = new Map(waits.map((wait) => [wait, wait.answers]));
    return () => unanswered.list().filter((wait) => answersOf.get(wait) === wait.answers);
  }

  async function isSilent(): Promise<boolean> {
    const late = stillWaiting(unanswered.list().filter(isLate));
    for (let question = 0; question < 2; question++) {
      if (late().length === 0 || stop.aborted) return false;
      const busy = await pool.countBusyBackends(tickMs);
      // This delay also gives an answer time to arrive if it was already on its way when the backends were counted.
      await waitTicks(question === 0 ? TICKS_BETWEEN_QUESTIONS : 1);
      if (busy === undefined) return ticksWithNoAnswer >= TIMEOUTS_UNTIL_UNREACHABLE * TICKS_IN_TIMEOUT;
      if (late().length <= busy) return false;
    }
    return true;
  }

  try {
    while (!stop.aborted) {
      if (await isSilent()) return !stop.aborted;
      await waitTicks(1);
    }
    return false;
  } finally {
    clearInterval(ticking);
  }
}
