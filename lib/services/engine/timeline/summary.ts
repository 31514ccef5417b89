import { type SQL, sql } from "drizzle-orm";
import { epochMs, jsonRows, readTogether, timestampOf } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { checkpoints, events, operations, pauses } from "@/db/schema";
import { isMilestone, isNotable } from "@/db/schema/engine/events";
import type { Landmark, TimelineSummary } from "@/lib/contract/engine/timeline";
import type { RunRecord } from "@/lib/domain/engine/model/records";
import { unknownEffect } from "@/lib/services/engine/queries/doubt";
import { firstKeptCheckpoint } from "@/lib/services/engine/trims/boundary";
import { firstFrom, lastUpTo } from "./seek";

const STRETCHES = 12;
/** Past this many of one kind, neighbouring landmarks are counted together. None is left out. */
export const MOST_LANDMARKS_OF_KIND = 40;

/** A window of a run, by its times and by the ids of the events between them. */
export interface Bounds {
  from: number | undefined;
  to: number | undefined;
  fromId: number;
  toId: number;
}

/** Checkpoints are numbered without gaps, so evenly spaced ones can be looked up by their numbers. */
function sampledSteps(run: RunRecord, { fromId, toId }: Bounds) {
  const isCheckpoint = sql`type = 'checkpoint.saved'`;
  const numberOf = (eventId: SQL) => sql`(select (data ->> 'number')::bigint from ${events} where id = ${eventId})`;
  return jsonRows<TimelineSummary["steps"][number]>(sql`
    with edges as materialized (
      select greatest(${numberOf(lastUpTo(run.id, fromId, isCheckpoint))}, ${firstKeptCheckpoint(run.id)}, 1) as first,
        coalesce(${numberOf(firstFrom(run.id, toId, isCheckpoint))}, ${run.checkpointCount}::bigint) as last),
    spacing as (select *, (2 ^ ceil(log(2, greatest((last - first)::numeric / ${STRETCHES}, 1))))::bigint as gap from edges),
    sample as (
      select least(greatest(multiple * gap + 1, first), last) as number
      from spacing, generate_series((first - 1) / gap, last / gap + 1) multiple group by 1)
    select ${epochMs(sql`created_at`)} as at, step from sample cross join lateral (
      select created_at, step from ${checkpoints} where run_id = ${run.id} and number = sample.number offset 0) checkpoint
    order by sample.number`);
}

/** Each kind comes from an index that has no routine work in it, so the number of steps does not matter. */
function everyLandmark({ id: runId, finishedAt }: RunRecord): SQL {
  return sql`
    select
      case when outcome not in ('clean', 'finished') or overdue_at is not null or resume_outcome = 'failed' then 'troubled_pause'
        when stopped_at is null then 'pausing' else 'pause' end as kind,
      id::text, requested_at as began,
      case when outcome in ('finished', 'killed') then stopped_at
        else coalesce(released_at, ${finishedAt === null ? sql`null` : timestampOf(finishedAt)}) end as ended
    from ${pauses} where run_id = ${runId}
    union all
    select 'unknown_effect', id::text, coalesce(started_at, created_at), coalesce(started_at, created_at)
    from ${operations} where run_id = ${runId} and ${unknownEffect}
    union all
    select
      case when type = 'step.failed' then 'failed_step' when type = 'run.rewound' then 'rewind'
        when (data -> 'leaked')::boolean then 'leak' else 'stray_write' end,
      id::text, at, at
    from ${events} where run_id = ${runId} and ${isMilestone} and type in ('step.failed', 'run.rewound', 'write.strayed')
    union all
    select 'blocked', id::text, at, at from ${events} where run_id = ${runId} and ${isNotable} and type = 'run.blocked'`;
}

function landmarks(run: RunRecord, { from, to }: Bounds) {
  return jsonRows<Landmark>(sql`
    select kind, count(*), (array_agg(id order by began))[1] as id, ${epochMs(sql`min(began)`)} as start,
      case when count(ended) = count(*) then ${epochMs(sql`max(ended)`)} end as "end"
    from (
      select *, ntile(${MOST_LANDMARKS_OF_KIND}::int) over (partition by kind order by began) as tile
      from (${everyLandmark(run)}) landmark
      where ${from === undefined ? sql`true` : sql`(ended is null or ended >= ${timestampOf(from)})`}
        and ${to === undefined ? sql`true` : sql`began <= ${timestampOf(to)}`}) tiled
    group by kind, tile order by start`);
}

/** What is drawn of a window that has too many events to load. */
export function readSummary(executor: Executor, run: RunRecord, bounds: Bounds): Promise<TimelineSummary> {
  return readTogether(executor, { steps: sampledSteps(run, bounds), landmarks: landmarks(run, bounds) });
}
