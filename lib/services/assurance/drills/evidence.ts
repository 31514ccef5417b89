import { sql } from "drizzle-orm";
import { epochMs, jsonRows, readJson, readTogether, rowsOf, uuidArray } from "@/db/bulk";
import type { Executor } from "@/db/database";
import {
  events,
  failedResumes,
  holdMembers,
  holds,
  leases,
  operations,
  pauses,
  runs,
  strayWrites,
  workers,
} from "@/db/schema";
import type { EventBody } from "@/lib/contract/engine/events";
import type { DrillEvidence, GateEvent } from "@/lib/domain/assurance/drills/evidence";
import type { DrillRecord } from "@/lib/domain/assurance/drills/records";
import { findRepeats, type Repeats } from "@/lib/domain/assurance/drills/repeats";
import { factsOfFamilies } from "@/lib/services/engine/queries/doubt";
import { withDescendants } from "@/lib/services/engine/queries/filters";
import { downtimeSince } from "@/lib/services/engine/queries/outages";
import { toWorld, worldQueries } from "@/lib/services/engine/queries/world";

const EVENTS_PER_RUN = 500;

/** One statement, so that runs, pauses and holds agree with each other. */
export async function readEvidence(executor: Executor, drill: DrillRecord): Promise<DrillEvidence> {
  const since = sql`${new Date(drill.createdAt).toISOString()}::text::timestamptz`;
  const inDrill = sql`${withDescendants(drill.runIds)} and (finished_at is null or finished_at >= ${since})`;
  const runIds = sql`array(select id from ${runs} where ${inDrill})`;
  const holdIds = uuidArray(drill.rounds.map(({ holdId }) => holdId));
  const pauseIds = sql`array(select pause_id from ${holdMembers} where hold_id = any(${holdIds}))`;
  const found = await readTogether(executor, {
    ...worldQueries(),
    runs: rowsOf(runs, sql`where ${inDrill}`),
    ownHolds: rowsOf(holds, sql`where id = any(${holdIds})`),
    pauses: rowsOf(pauses, sql`where id = any(${pauseIds})`),
    leases: rowsOf(leases, sql`where run_id = any(${runIds}) and status <> 'released'`),
    strayWrites: rowsOf(strayWrites, sql`where run_id = any(${runIds}) and reported_at >= ${since}`),
    failedResumes: rowsOf(failedResumes, sql`where run_id = any(${runIds}) and pause_id = any(${pauseIds})`),
    workers: rowsOf(
      workers,
      sql`where id = any(array(select unnest(array[worker_id, resume_worker_id]) from ${pauses} where id = any(${pauseIds})))`,
    ),
    stepHasEffect: sql<boolean>`exists (
      select from ${runs} run join ${operations} done on (done.run_id, done.step) = (run.id, run.step)
      where run.id = any(${runIds}) and run.finished_at is null and run.session_key is null and done.generation = run.generation
        and done.kind = 'effect' and done.status in ('in_flight', 'succeeded'))`,
    doubtFacts: factsOfFamilies(sql`select id, has_children from ${runs} where id = any(${uuidArray(drill.runIds)})`),
    downtime: downtimeSince(drill.createdAt),
  });
  return { ...found, holds: found.ownHolds, world: toWorld(found) };
}

/** What the gate answered to each attached run lately. */
export function readGateEvents(executor: Executor, evidence: DrillEvidence): Promise<GateEvent[]> {
  const runIds = uuidArray(evidence.pauses.flatMap(({ attached, runId }) => (attached ? runId : [])));
  return readJson(
    executor,
    jsonRows<GateEvent>(sql`
      select type, run_id as "runId", ${epochMs(sql`at`)} as at from unnest(${runIds}) run (id), lateral (
        select type, run_id, at from ${events} where run_id = run.id order by id desc limit ${EVENTS_PER_RUN}
      ) latest
      where type in ('effect.held', 'operation.started')`),
  );
}

/** Looks for repeats in each run's latest events, which include the step that was paused. */
export async function readRepeats(executor: Executor, evidence: DrillEvidence): Promise<Repeats> {
  const runIds = uuidArray(new Set(evidence.pauses.flatMap(({ attached, runId }) => (attached ? [] : runId))));
  const latest = jsonRows<EventBody & { runId: string }>(sql`
    select type, data, run_id as "runId" from unnest(${runIds}) run (id), lateral (
      select id, type, data, run_id from ${events} where run_id = run.id order by id desc limit ${EVENTS_PER_RUN}
    ) latest
    where type in ('message.received', 'checkpoint.saved', 'run.rewound') or data ->> 'kind' = 'effect'
    order by latest.id`);
  return findRepeats(await readJson(executor, latest));
}
