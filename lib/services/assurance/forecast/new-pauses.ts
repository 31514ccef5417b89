import { forAttachedRuns, forecastPause } from "@/lib/domain/assurance/trust/forecast";
import type { RunDraft } from "@/lib/domain/engine/run/draft";
import type { Services } from "@/lib/services/shared/context";

/**
 * Gives each pause that this transaction began its forecast, from memory alone. The run's row as it was loaded
 * shows what was in flight when the hold committed, since the gate has admitted nothing after that.
 */
export function forecastNewPauses({ forecastProfiles }: Services, drafts: RunDraft[]): void {
  for (const { pause, before } of drafts) {
    if (!pause || pause.id === before.pauseId || pause.cause !== "hold" || pause.idle) continue;
    const profile = forecastProfiles.get(pause.agent)?.profile;
    const forecast = forecastPause(
      before.inFlight,
      pause.attached ? forAttachedRuns(profile) : profile,
      pause,
      pause.requestedAt,
    );
    pause.forecast = forecast && { expectedMs: forecast.expectedMs, upperMs: forecast.upperMs };
  }
}
