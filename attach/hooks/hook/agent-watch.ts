/** Notices that nobody waits for the hook's answer any more. */
import { writeSync } from "node:fs";

export interface AgentWatch {
  hasLeft(): boolean;
  /** Aborts when the agent leaves, or after `ms`. */
  within(ms: number): AbortSignal;
}

/** Replaces the listener that was there before. */
export function onStopSignal(listener: () => void): void {
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"] as const) {
    const earlier = process.listeners(signal);
    process.on(signal, listener);
    for (const old of earlier) process.off(signal, old);
  }
}

/**
 * An agent that is interrupted signals its hook. One that is killed cannot, and a shell may stand between the two. But
 * its end of the hook's output closes, so a write fails. Both programs ignore a space there.
 */
export function watchAgent(): AgentWatch {
  const waits: AbortController[] = [];
  let isGone = false;
  function leave(): void {
    isGone = true;
    for (const wait of waits) wait.abort();
  }
  onStopSignal(leave);
  return {
    hasLeft() {
      try {
        writeSync(1, " ");
      } catch {
        leave();
      }
      return isGone;
    },
    within(ms) {
      const wait = new AbortController();
      waits.push(wait);
      if (isGone) wait.abort();
      setTimeout(() => wait.abort(), ms);
      return wait.signal;
    },
  };
}
