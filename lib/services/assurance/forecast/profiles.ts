import { isNotNull, sql } from "drizzle-orm";
import { epochMs, jsonRows, readTogether } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { operations, pauses, runs } from "@/db/schema";
import { type FinishedEffect, type Overhead, type Profile, profileOf } from "@/lib/domain/assurance/trust/forecast";
import type { Services } from "@/lib/services/shared/context";
import { profiles } from "./cache";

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
export async function loadProfiles(executor: Executor, agents: Iterable<string>): Promise<void> {
  for (const agent of agents) {
    if ((profiles.get(agent)?.staleAt ?? 0) > performance.now()) continue;
    const profile = await readProfile(executor, agent);
    profiles.set(agent, { profile, staleAt: performance.now() + 1500 + profile.all.length * 20 });
  }
}

/** Keeps them ready for the agents at work, because a pause never waits for one. */
export async function refreshProfiles({ db }: Services): Promise<void> {
  const working = await db.orm.selectDistinct({ agent: runs.agent }).from(runs).where(isNotNull(runs.workerId));
  await loadProfiles(
    db.orm,
    working.map(({ agent }) => agent),
  );
}
