import { sql } from "drizzle-orm";
import { epochMs, type JsonSql, jsonRows, readTogether, rowsOf, uuidArray } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { pauses, workers } from "@/db/schema";
import { dashboardOperations, type HoldProgress, type Lane } from "@/lib/contract/engine/dashboard";
import { summariseDoubts } from "@/lib/domain/engine/model/doubt";
import type { World } from "@/lib/domain/engine/model/records";
import { drainCurveOf } from "@/lib/domain/engine/views/drain-curve";
import { inDoubtUnder, toHold, unrecordedPauses } from "@/lib/domain/engine/views/hold";
import { toPause } from "@/lib/domain/engine/views/pause";
import { iso } from "@/lib/domain/shared/time";
import { holdQueries, withOtherParts } from "@/lib/services/engine/holds/read";
import { readFactsOf } from "@/lib/services/engine/queries/doubt";
import { goingSpans, laneWritesOf, writesOfPauses } from "@/lib/services/engine/queries/drain";
import { withIds } from "@/lib/services/engine/queries/filters";
import { budgetLength, findHold, timeSpent, withMembers } from "@/lib/services/engine/queries/holds";
import { readSummaries } from "@/lib/services/engine/queries/run-summaries";
import { readWorld } from "@/lib/services/engine/queries/world";
import { authorise } from "@/lib/services/shared/authorise";
import type { Caller } from "@/lib/services/shared/context";
import { parse } from "@/lib/services/shared/parse";
import { readUsualDurations } from "./usual-durations";

const LANES_SHOWN = 50;
const DOUBTS_SHOWN = 3;

interface Phases {
  unacknowledged: number;
  undrained: number;
  signalledAt: number | null;
  drainedAt: number | null;
}

/**
 * When the hold's runs finished each phase. Runs that were started under the hold are left out: they never ran, and
 * their late start would make the hold seem slow.
 */
const phaseTotals = jsonRows<Phases>(sql`
  select
    count(*) filter (where stopped_at is null and signalled_at is null and waiting_on is null) as unacknowledged,
    count(*) filter (where stopped_at is null and drained_at is null) as undrained,
    ${epochMs(sql`max(coalesce(signalled_at, stopped_at))`)} as "signalledAt",
    ${epochMs(sql`max(coalesce(drained_at, stopped_at))`)} as "drainedAt"
  from member where pause_id is not null and predates_hold`);

interface Member {
  runId: string;
  pauseId: string | null;
}

function worstMembers(inDoubtIds: string[]): JsonSql<Member[]> {
  return jsonRows(sql`
    select run_id as "runId", pause_id as "pauseId" from member
    order by
      is_unfinished and is_marked and status not in ('paused', 'blocked') desc,
      status = 'blocked' desc,
      run_id in (select unnest(${uuidArray(inDoubtIds)})) desc,
      ${timeSpent} > ${budgetLength} desc nulls last,
      is_unfinished and is_marked desc,
      ${timeSpent} desc nulls last,
      run_id
    limit ${LANES_SHOWN}`);
}

function stopsOf(runIds: string[]): JsonSql<{ runId: string; stoppedAt: number | null }[]> {
  return jsonRows(sql`
    select run_id as "runId", ${epochMs(sql`stopped_at`)} as "stoppedAt" from member
    where run_id in (select unnest(${uuidArray(runIds)}))`);
}

async function readLanes(executor: Executor, world: World, holdId: string, members: Member[]): Promise<Lane[]> {
  const where = withIds(members.map(({ runId }) => runId));
  const summaries = await readSummaries(executor, world, { where, limit: LANES_SHOWN, holdId });
  const pauseIds = members.flatMap(({ pauseId }) => pauseId ?? []);
  const found = await readTogether(executor, {
    writes: writesOfPauses(pauseIds),
    pauses: rowsOf(pauses, sql`where id = any(${uuidArray(pauseIds)})`),
    workers: rowsOf(workers, sql`where id = any(${uuidArray(summaries.flatMap(({ workerId }) => workerId ?? []))})`),
  });
  const draining = summaries.filter(({ status, inFlight }) => status === "pausing" && inFlight[0]?.kind === "effect");
  const usualOf = await readUsualDurations(
    executor,
    draining.map(({ agent }) => agent),
  );
  const releasedIds = found.pauses.filter(({ releasedAt }) => releasedAt !== null).map(({ runId }) => runId);
  const facts = releasedIds.length > 0 ? await readFactsOf(executor, releasedIds) : new Map();
  return members.flatMap(({ runId, pauseId }) => {
    const run = summaries.find(({ id }) => id === runId);
    if (!run) return [];
    const earlier = found.pauses.find(({ id }) => id === pauseId);
    const worker = found.workers.find(({ id }) => id === run.workerId);
    const isPresent = run.pause?.id === pauseId && !earlier?.releasedAt;
    const [awaited] = run.inFlight;
    return {
      run,
      // Prefer the pause in the run's summary, which was read at the same moment as its status.
      pause: isPresent ? run.pause : earlier ? toPause(earlier, world.now, { isStopInDoubt: false, facts }) : null,
      worker: worker ? { name: worker.name, lastSeenAt: iso(worker.lastSeenAt) } : null,
      usual: awaited && draining.includes(run) ? usualOf(run.agent, awaited) : null,
      ...laneWritesOf(found.writes, pauseId),
    };
  });
}

export async function getHoldProgress(caller: Caller, input: unknown): Promise<HoldProgress> {
  authorise(caller, "read");
  const { holdId } = parse(dashboardOperations.getHoldProgress.input, input);
  const { orm } = caller.db;
  const world = await readWorld(orm);
  const record = world.holds.find(({ id }) => id === holdId) ?? (await findHold(orm, holdId));
  const queries = {
    ...holdQueries(world, record),
    phases: phaseTotals,
    spans: goingSpans(record),
    worst: worstMembers([]),
  };
  const { phases, worst, ...facts } = await readTogether(orm, queries, withMembers(record));
  const hold = toHold(world, record, facts);
  const inDoubt = inDoubtUnder(record, facts.evidence);
  const inDoubtIds = inDoubt.map(({ id }) => id);
  const { members, stops } =
    inDoubt.length === 0
      ? { members: worst, stops: [] }
      : await readTogether(orm, { members: worstMembers(inDoubtIds), stops: stopsOf(inDoubtIds) }, withMembers(record));
  const stoppedAtOf = new Map(stops.map(({ runId, stoppedAt }) => [runId, stoppedAt]));
  const doubted = inDoubt.map(({ id, doubts }) => ({ stop: { stoppedAt: stoppedAtOf.get(id) }, doubts }));
  const { unacknowledged = 0, undrained = 0 } = phases[0] ?? {};
  const isStillSyncing = !record.synced && hold.stoppedAt === null;
  const unrecorded = unrecordedPauses(world, record, facts);
  const endOf = (phase: "signalledAt" | "drainedAt", open: number) =>
    open > 0 || isStillSyncing
      ? null
      : iso(Math.max(record.createdAt, ...[...phases, ...unrecorded].map((each) => each[phase] ?? 0)));
  const groups = [...facts.members, ...facts.unreached];
  return {
    hold,
    ...("allProjects" in hold.scope && { whole: await withOtherParts(caller, hold) }),
    asOf: iso(facts.now),
    curve: drainCurveOf(world, record, { ...facts, doubted }),
    signalledAt: endOf("signalledAt", unacknowledged),
    drainedAt: endOf("drainedAt", undrained),
    unacknowledged,
    onlyAttached: groups.length > 0 && groups.every(({ count, attached }) => attached === count),
    doubts: summariseDoubts(inDoubt, DOUBTS_SHOWN),
    lanes: await readLanes(orm, world, holdId, members),
  };
}
