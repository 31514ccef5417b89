import { forecastPause, type Profile } from "@/lib/domain/assurance/trust/forecast";
import type { RunDraft } from "@/lib/domain/engine/run/draft";

// Next's bundles each hold their own copy of this module, and a pause from the dashboard begins in one of those.
const shared = globalThis as { pausepointProfiles?: Map<string, { profile: Profile; staleAt: number }> };
shared.pausepointProfiles ??= new Map();

/** By agent. `staleAt` is on the monotonic clock. */
export const profiles = shared.pausepointProfiles;

/**
 * Gives each pause that this transaction began its forecast, from memory alone. The run's row as it was loaded
 * shows what was in flight when the hold committed, since the gate has admitted nothing after that.
 */
export function forecastNewPauses(drafts: RunDraft[]): void {
  for (const { pause, before } of drafts) {
    if (!pause || pause.id === before.pauseId || pause.cause !== "hold" || pause.idle) continue;
    const forecast = forecastPause(before.inFlight, profiles.get(pause.agent)?.profile, pause, pause.requestedAt);
    pause.forecast = forecast && { expectedMs: forecast.expectedMs, upperMs: forecast.upperMs };
  }
}
