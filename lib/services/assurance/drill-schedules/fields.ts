import type { Timing } from "@/lib/contract/assurance/drill-schedules";
import { ServiceError } from "@/lib/services/shared/errors";
import { outsideBlackouts } from "./blackouts";
import { nextDue, whyImpossible } from "./timing";

/** Refuses a schedule that would never be due. */
export function requireFirstDue(timing: Timing, now: number): number {
  const { cadence } = timing;
  const fault = cadence.every === "cron" && whyImpossible(cadence.cron, now);
  if (fault) throw new ServiceError("invalid_input", `cadence.cron: "${cadence.cron}" cannot be used: ${fault}`);
  const due = outsideBlackouts(timing, now) === null ? null : nextDue(timing, now);
  if (due === null) throw new ServiceError("invalid_input", "blackouts: they leave no time for a drill");
  return due;
}
