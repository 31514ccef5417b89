import { eq, sql } from "drizzle-orm";
import { epochMs, jsonRows, readTogether } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { operations, pauses, runCensus } from "@/db/schema";
import { type FinishedEffect, type Overhead, type Profile, profileOf } from "@/lib/domain/assurance/trust/forecast";
import type { Services } from "@/lib/services/shared/context";

declare module "@/lib/services/shared/context" {
  interface Services {
    /** How long past effects and pauses took, by agent name. `staleAt` is on the monotonic clock. */
    forecastProfiles: Map<string, { profile: Profile; staleAt: number }>;
  }
}

const EFFECTS_SAMPLED = 1000;
const PAUSES_SAMPLED = 300;
const MAX_LAG_MS = 5000;

async function readProfile(executor: Executor, agent: string): Promise<Profile> {
  const span = (from: string, to: string) => epochMs(sql.raw(`${to} - ${from}`));
  const { effects, overheads } = await readTogether(executor, {
    // Durations are by the server's clock, because effects in flight are timed on it too. A result that was reported
    // long after the effect ended would mislead, so each is capped at the worker's own figure plus `MAX_LAG_MS`.
    effects: jsonRows<FinishedEffect>(sql`
      select key, label, least(${span("started_at", "ended_at")}, duration_ms + ${sql.raw(String(MAX_LAG_MS))}) as "durationMs" from ${operations}
      where agent = ${agent} and kind = 'effect' and status = 'succeeded' and duration_ms is not null
      order by ended_at desc limit ${EFFECTS_SAMPLED}`),
    // A drain that waited for no effect was spent in the agent's own code, so it counts as overhead of any pause.
    overheads: jsonRows<Overhead>(sql`
      select ${span("requested_at", "stopped_at")}
        - case when drained_effects > 0 then ${span("signalled_at", "drained_at")} else 0 end as "quietMs",
        ${span("drained_at", "stopped_at")} as "checkpointMs"
      from (select * from ${pauses} where agent = ${agent} order by requested_at desc limit ${PAUSES_SAMPLED}) latest
      where cause = 'hold' and not idle and not attached and outcome = 'clean' and stopped_at is not null and drained_at is not null`),
  });
  return profileOf(effects, overheads);
}

/**
 * Reads the profiles that are missing or stale. A short history changes fast and is cheap to read, so it goes stale
 * sooner.
 */
export async function loadProfiles({ db, forecastProfiles }: Services, agents: Iterable<string>): Promise<void> {
  for (const agent of agents) {
    if ((forecastProfiles.get(agent)?.staleAt ?? 0) > performance.now()) continue;
    const profile = await readProfile(db.orm, agent);
    forecastProfiles.set(agent, { profile, staleAt: performance.now() + 1500 + profile.all.length * 20 });
  }
}

/** Keeps the profiles of working agents in memory, because a pause never waits for a profile to be read. */
export async function refreshProfiles(services: Services): Promise<void> {
  const working = await services.db.orm
    .select({ agent: runCensus.agent })
    .from(runCensus)
    .where(eq(runCensus.standing, "active"))
    .groupBy(runCensus.agent)
    .having(sql`sum(${runCensus.runs}) > 0`);
  await loadProfiles(
    services,
    working.map(({ agent }) => agent),
  );
}
