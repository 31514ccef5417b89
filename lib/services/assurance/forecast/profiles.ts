import { isNotNull, sql } from "drizzle-orm";
import { epochMs, jsonRows, readTogether } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { operations, pauses, runs } from "@/db/schema";
import {
  type FinishedEffect,
  forecastPause,
  type Overhead,
  type Profile,
  profileOf,
} from "@/lib/domain/assurance/trust/forecast";
import type { RunDraft } from "@/lib/domain/engine/run/draft";
import type { Services } from "@/lib/services/shared/context";

declare module "@/lib/services/shared/context" {
  interface Services {
    /** What each agent's past effects and pauses took, by its name. `staleAt` is on the monotonic clock. */
    forecastProfiles: Map<string, { profile: Profile; staleAt: number }>;
  }
}

const EFFECTS_SAMPLED = 1000;
const PAUSES_SAMPLED = 300;
const MAX_LAG_MS = 5000;

async function readProfile(executor: Executor, agent: string): Promise<Profile> {
  const span = (from: string, to: string) => epochMs(sql.raw(`${to} - ${from}`));
  const { effects, overheads } = await readTogether(executor, {
    // As the server saw them, since it times those in flight too. A result that came far later tells it nothing.
    effects: jsonRows<FinishedEffect>(sql`
      select key, label, least(${span("started_at", "ended_at")}, duration_ms + ${sql.raw(String(MAX_LAG_MS))}) as "durationMs" from ${operations}
      where agent = ${agent} and kind = 'effect' and status = 'succeeded' and duration_ms is not null
      order by ended_at desc limit ${EFFECTS_SAMPLED}`),
    // A drain with no effect to wait for was the agent's own code, and is part of what any pause of it costs.
    overheads: jsonRows<Overhead>(sql`
      select ${span("requested_at", "stopped_at")}
        - case when drained_effects > 0 then ${span("signalled_at", "drained_at")} else 0 end as "quietMs",
        ${span("drained_at", "stopped_at")} as "checkpointMs"
      from (select * from ${pauses} where agent = ${agent} order by requested_at desc limit ${PAUSES_SAMPLED}) latest
      where cause = 'hold' and not idle and outcome = 'clean' and stopped_at is not null and drained_at is not null`),
  });
  return profileOf(effects, overheads);
}

/** Reads those that are missing or stale. A young history changes fast and is cheap to read, so it is kept less long. */
export async function loadProfiles({ db, forecastProfiles }: Services, agents: Iterable<string>): Promise<void> {
  for (const agent of agents) {
    if ((forecastProfiles.get(agent)?.staleAt ?? 0) > performance.now()) continue;
    const profile = await readProfile(db.orm, agent);
    forecastProfiles.set(agent, { profile, staleAt: performance.now() + 1500 + profile.all.length * 20 });
  }
}

/** Keeps them ready for the agents at work, because a pause never waits for one. */
export async function refreshProfiles(services: Services): Promise<void> {
  const working = await services.db.orm
    .selectDistinct({ agent: runs.agent })
    .from(runs)
    .where(isNotNull(runs.workerId));
  await loadProfiles(
    services,
    working.map(({ agent }) => agent),
  );
}

/**
 * Gives each pause that this transaction began its forecast, from memory alone. The run's row as it was loaded
 * shows what was in flight when the hold committed, since the gate has admitted nothing after that.
 */
export function forecastNewPauses({ forecastProfiles }: Services, drafts: RunDraft[]): void {
  for (const { pause, before } of drafts) {
    if (!pause || pause.id === before.pauseId || pause.cause !== "hold" || pause.idle) continue;
    const forecast = forecastPause(
      before.inFlight,
      forecastProfiles.get(pause.agent)?.profile,
      pause,
      pause.requestedAt,
    );
    pause.forecast = forecast && { expectedMs: forecast.expectedMs, upperMs: forecast.upperMs };
  }
}
