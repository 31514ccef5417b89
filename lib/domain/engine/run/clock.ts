import type { RunRecord } from "@/lib/domain/engine/model/records";

type Clock = Pick<RunRecord, "createdAt" | "clockStoppedAt" | "clockLostMs">;

/** The run's age, less the time that it has spent stopped. Sleeps and time-outs are measured on this clock. */
export function runClockMs(run: Clock, now: number): number {
  return (run.clockStoppedAt ?? now) - run.createdAt - run.clockLostMs;
}

export function stopClock(run: Clock, at: number): void {
  run.clockStoppedAt ??= at;
}

export function startClock(run: Clock, now: number): void {
  run.clockLostMs += now - (run.clockStoppedAt ?? now);
  run.clockStoppedAt = null;
}
