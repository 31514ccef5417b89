import { inArray, type SQL, sql } from "drizzle-orm";
import { epochMs, jsonRows, readTogether, rowsOf } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { agentBuilds, agents, drills, failedResumes, operations, pauses, runs, trustDays, workers } from "@/db/schema";
import { codeOn, newestVersion, sameCode } from "@/lib/domain/assurance/drills/code";
import { emptyTally, type RunAndTime, sumOf, type TrustTally } from "@/lib/domain/assurance/trust/tally";
import { type PastDrill, type SomeRuns, type TrustFacts, WARNING_DAYS } from "@/lib/domain/assurance/trust/verdict";
import { totalOf } from "@/lib/domain/engine/model/budget";
import type { World } from "@/lib/domain/engine/model/records";
import { takesRuns } from "@/lib/domain/engine/model/workers";
import { attachedOnly, countsForAgent } from "@/lib/services/assurance/drills/subjects";
import { isAttached } from "@/lib/services/engine/queries/filters";
import { toWorld, worldQueries } from "@/lib/services/engine/queries/world";

const PASSES_OF_A_KIND = 20;

interface AgentPast {
  agent: string;
  attached: boolean;
  attachedOnly: boolean;
  hasDrillInput: boolean;
  unresolvedResumes: number;
  latestFailedResume: RunAndTime | null;
  passedDrills: PastDrill[];
  failedDrills: PastDrill[];
  warningsByDay: Pick<TrustTally, "latest">[];
}

interface Unfinished {
  agent: string;
  blocked: number;
  blockedRunId: string | null;
  unloadable: number;
  unloadableRunId: string | null;
  workingSince: number | null;
  workingRunId: string | null;
}

/** An agent's released runs that have shown no progress, by the second in which they were released. */
interface Released {
  agent: string;
  count: number;
  runId: string;
  /** Null where the resume has already failed once. */
  releasedAt: number | null;
}

const hasRunsLeft = sql`exists (select from ${runs} run where run.id = any(run_ids) and run.finished_at is null)`;

function latestDrills(status: "passed" | "failed", limit: number) {
  return jsonRows<PastDrill>(sql`
    select latest.* from unnest(array['live', 'synthetic', 'restore']) kinds (name), lateral (
      select id, kind, version, code, summary,
        ${status === "failed" ? hasRunsLeft : sql`false`} as "hasRunsLeft",
        ${epochMs(drills.createdAt)} as "createdAt", ${epochMs(drills.finishedAt)} as "finishedAt"
      from ${drills} where agent = known.name and status = ${status} and kind = kinds.name
        and ${status === "passed" ? countsForAgent : sql`true`}
      order by finished_at desc limit ${limit}) latest
    order by "finishedAt" desc`);
}

/** Matches the rows of the named agents, or every row if there is no list. */
export function isAmong(column: string, names: string[] | undefined): SQL {
  return names ? inArray(sql.raw(column), names) : sql`true`;
}

/** The day, as `trust_days` writes it, that was this many days ago. */
export function dayBefore(days: number): SQL {
  return sql`to_char(now() at time zone 'UTC' - ${sql.raw(`interval '${days} days'`)}, 'YYYY-MM-DD')`;
}

function readRows(executor: Executor, names: string[] | undefined) {
  const isWanted = (column: string) => isAmong(column, names);
  const isUnloadable = sql`blockers @> '[{"code": "checkpoint_invalid"}]' or blockers @> '[{"code": "version_unsupported"}]'`;
  const isBlocked = sql`status = 'blocked' and not is_drill`;
  return readTogether(executor, {
    // No verdict depends on the holds, and there may be thousands.
    ...worldQueries(sql`false`),
    agents: rowsOf(agents, sql`where ${isWanted("name")}`, ["drillInput"]),
    pasts: jsonRows<AgentPast>(sql`
      select name as agent, attached, ${attachedOnly} as "attachedOnly", drill_input is not null as "hasDrillInput",
        (select count(*) from ${failedResumes} where agent = known.name and resolved_at is null) as "unresolvedResumes",
        (select json_build_object('at', ${epochMs(failedResumes.createdAt)}, 'runId', run_id) from ${failedResumes}
          where agent = known.name order by created_at desc limit 1) as "latestFailedResume",
        ${latestDrills("passed", PASSES_OF_A_KIND)} as "passedDrills", ${latestDrills("failed", 1)} as "failedDrills",
        ${jsonRows(sql`
          select tally -> 'latest' as latest from ${trustDays}
          where agent = known.name and day >= ${dayBefore(WARNING_DAYS)}`)} as "warningsByDay"
      from ${agents} known where ${isWanted("name")} order by name`),
    unfinished: jsonRows<Unfinished>(sql`
      select agent, count(*) filter (where ${isBlocked}) as blocked,
        (array_agg(id order by created_at) filter (where ${isBlocked}))[1] as "blockedRunId",
        count(*) filter (where ${isUnloadable}) as unloadable,
        min(id::text) filter (where ${isUnloadable}) as "unloadableRunId",
        ${epochMs(sql`min(working_since)`)} as "workingSince",
        (array_agg(id order by working_since) filter (where working_since is not null))[1] as "workingRunId"
      from ${runs} where (worker_id is not null or status = 'blocked') and ${isWanted("agent")} group by 1`),
    released: jsonRows<Released>(sql`
      select run.agent, count(*), min(run.id::text) as "runId",
        case when resume_outcome is null then ${epochMs(sql`date_trunc('second', released_at)`)} end as "releasedAt"
      from ${runs} run join ${pauses} pause on pause.id = run.pause_id
      where status in ('queued', 'resuming') and awaiting_proof and not is_drill and ${isWanted("run.agent")}
      group by 1, 4 order by 4 nulls first`),
    // A finished run keeps its unknown effects until somebody settles them, but they count only as long as a warning does.
    unsettled: jsonRows<SomeRuns & { agent: string }>(sql`
      select agent, count(*), (array_agg(id order by finished_at desc nulls first))[1] as "runId"
      from (select distinct run_id from ${operations} where ambiguous and ${isWanted("agent")}) effect,
        lateral (select id, agent, finished_at from ${runs} where id = run_id and ${isAttached} offset 0) run
      where finished_at is null or finished_at > now() - ${WARNING_DAYS}::int * interval '1 day' group by 1`),
    workers: rowsOf(workers, sql`where status = 'connected'`),
    builds: jsonRows<typeof agentBuilds.$inferSelect>(sql`
      select agent, version, build, ${epochMs(agentBuilds.firstSeenAt)} as "firstSeenAt" from ${agentBuilds}
      where ${isWanted("agent")} and build in (select coalesce(build, '') from ${workers} where status = 'connected')`),
  });
}

type Rows = Awaited<ReturnType<typeof readRows>>;

function factsOf({ warningsByDay, ...past }: AgentPast, rows: Rows, world: World): TrustFacts {
  const { agent } = past;
  const { now, targetMs } = world;
  const settings = world.settingsOf(agent);
  const connected = codeOn(rows.workers, agent);
  const builds = rows.builds.filter(
    (build) => build.agent === agent && connected.some((code) => sameCode(code, build)),
  );
  const ofUnfinished = rows.unfinished.find((each) => each.agent === agent);
  const isCoarse = now - (ofUnfinished?.workingSince ?? now) > settings.gapWarnMs;
  const late = rows.released.filter(
    (each) => each.agent === agent && (each.releasedAt === null || now - each.releasedAt > settings.resumeTimeoutMs),
  );
  return {
    ...past,
    now,
    version: newestVersion(connected) ?? world.agents.find(({ name }) => name === agent)?.declaration?.version ?? null,
    connected,
    hasWorker: codeOn(rows.workers.filter(takesRuns), agent).length > 0,
    blocked: { count: ofUnfinished?.blocked ?? 0, runId: ofUnfinished?.blockedRunId ?? null },
    notBack: { count: late.reduce((sum, { count }) => sum + count, 0), runId: late[0]?.runId ?? null },
    unsettled: rows.unsettled.find((each) => each.agent === agent) ?? { count: 0, runId: null },
    codeFirstSeen: builds.map(({ firstSeenAt }) => firstSeenAt),
    budgetMs: totalOf(settings.budget),
    targetMs,
    warnings: sumOf(warningsByDay.map(({ latest }) => ({ ...emptyTally(), latest }))).latest,
    coarseRunId: isCoarse ? (ofUnfinished?.workingRunId ?? null) : null,
    unloadable: { count: ofUnfinished?.unloadable ?? 0, runId: ofUnfinished?.unloadableRunId ?? null },
  };
}

/**
 * What the verdicts of all agents, or of the named ones, are judged from, in order of name. To stay quick it reads the
 * daily tallies, and no event or finished run.
 */
export async function readTrustFacts(
  executor: Executor,
  names?: string[],
): Promise<{ facts: TrustFacts[]; world: World }> {
  const rows = await readRows(executor, names);
  const world = toWorld(rows);
  return { facts: rows.pasts.map((past) => factsOf(past, rows, world)), world };
}
