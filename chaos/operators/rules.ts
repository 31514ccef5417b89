import { limits, now } from "../shared/workload";
import type { Operator } from "./operator";

/** Before the faults. No effect leaves so long a window, so the checker knows exactly what each rule allows. */
export async function addRules(operator: Operator): Promise<void> {
  for (const { team, effects, isShared } of limits) {
    const when = { effects, ...(isShared && { windowMs: 86_400_000 }) };
    await operator.retrying((once) =>
      operator.client.createRule({ name: team, scope: { labels: { team } }, when, mode: "pause" }, once),
    );
  }
}

/** Looks at a trip's hold, and resumes it once. */
export async function resumeTrip(operator: Operator, holdId: string): Promise<void> {
  const hold = await operator.adoptHold(holdId);
  await operator.rest(50);
  await operator.lookAtHold(holdId);
  hold.releaseAskedAt = now();
  // The hold of a run that was killed may have ended by itself.
  await operator.ignoringConflict((once) => operator.client.resumeTrip(holdId, once));
}
