import { type SQL, sql } from "drizzle-orm";
import { epochMs, jsonRows, readJson, readTogether, rowsOf, uuidArray } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { holdMembers, pauses, runs, workers } from "@/db/schema";
import type { HoldProgress, Lane } from "@/lib/domain/dashboard-views";
import type { HoldRecord } from "@/lib/domain/records";
import { toPause } from "@/lib/domain/views/pause";
import { iso } from "@/lib/domain/views/time";
import type { World } from "@/lib/domain/world";
import { authorise } from "@/lib/services/authorise";
import type { Caller } from "@/lib/services/context";
import { readWorld } from "@/lib/services/engine/world";
import { findHold } from "@/lib/services/holds/find";
import { holdInput } from "@/lib/services/holds/get";
import { viewHold } from "@/lib/services/holds/view";
import { parse } from "@/lib/services/parse";
import { markedBy, unfinished, withIds } from "@/lib/services/runs/filters";
import { readSummaries } from "@/lib/services/runs/summaries";
import { readUsualDurations } from "./usual-durations";

const LANES_SHOWN = 50;

function membersOf(hold: HoldRecord): SQL {
  return sql`${holdMembers}
    join ${runs} on ${runs.id} = ${holdMembers.runId}
    left join ${pauses} on ${pauses.id} = ${holdMembers.pauseId}
    where ${holdMembers.holdId} = ${hold.id}`;
}

interface Phases {
  unacknowledged: number;
  undrained: number;
  signalledAt: number | null;
  drainedAt: number | null;
}

/** Runs that began under the hold are left out: they never ran, and would stretch its time. */
function phasesOf(hold: HoldRecord): SQL<Phases[]> {
  const isOpen = sql`${pauses.stoppedAt} is null`;
  return jsonRows(sql`
    select
      count(*) filter (where ${isOpen} and ${pauses.signalledAt} is null and ${pauses.waitingOn} is null) as unacknowledged,
      count(*) filter (where ${isOpen} and ${pauses.drainedAt} is null) as undrained,
      ${epochMs(sql`max(coalesce(${pauses.signalledAt}, ${pauses.stoppedAt}))`)} as "signalledAt",
      ${epochMs(sql`max(coalesce(${pauses.drainedAt}, ${pauses.stoppedAt}))`)} as "drainedAt"
    from ${membersOf(hold)} and ${pauses.id} is not null and ${runs.createdAt} <= ${iso(hold.createdAt)}::timestamptz`);
}

interface Member {
  runId: string;
  pauseId: string | null;
}

function worstMembersOf(hold: HoldRecord): SQL<Member[]> {
  const isHeld = sql`(${unfinished} and ${markedBy(hold.id)})`;
  return jsonRows(sql`
    select ${runs.id} as "runId", ${pauses.id} as "pauseId" from ${membersOf(hold)}
    order by
      ${isHeld} and ${runs.status} not in ('paused', 'blocked') desc,
      ${pauses.stoppedAt} is null and ${pauses.overdueAt} is not null desc,
      ${runs.status} = 'blocked' desc,
      ${isHeld} desc,
      ${pauses.stoppedAt} - ${pauses.requestedAt} desc nulls last,
      ${runs.id}
    limit ${LANES_SHOWN}`);
}

async function readLanes(executor: Executor, world: World, members: Member[]): Promise<Lane[]> {
  const where = withIds(members.map(({ runId }) => runId));
  const summaries = await readSummaries(executor, world, { where, limit: LANES_SHOWN });
  const found = await readTogether(executor, {
    pauses: rowsOf(pauses, sql`where id = any(${uuidArray(members.flatMap(({ pauseId }) => pauseId ?? []))})`),
    workers: rowsOf(workers, sql`where id = any(${uuidArray(summaries.flatMap(({ workerId }) => workerId ?? []))})`),
  });
  const draining = summaries.filter(({ status, inFlight }) => status === "pausing" && inFlight[0]?.kind === "effect");
  const usualOf = await readUsualDurations(
    executor,
    draining.map(({ agent }) => agent),
  );
  return members.flatMap(({ runId, pauseId }) => {
    const run = summaries.find(({ id }) => id === runId);
    if (!run) return [];
    const earlier = found.pauses.find(({ id }) => id === pauseId);
    const worker = found.workers.find(({ id }) => id === run.workerId);
    const [awaited] = run.inFlight;
    return {
      run,
      // The run's own copy is of the same moment as its status.
      pause: run.pause?.id === pauseId ? run.pause : earlier ? toPause(earlier, world.now) : null,
      worker: worker ? { name: worker.name, lastSeenAt: iso(worker.lastSeenAt) } : null,
      usual: awaited && draining.includes(run) ? usualOf(run.agent, awaited) : null,
    };
  });
}

export async function getHoldProgress(caller: Caller, input: unknown): Promise<HoldProgress> {
  authorise(caller, "read");
  const { holdId } = parse(holdInput, input);
  const { orm } = caller.db;
  const world = await readWorld(orm);
  const record = world.holds.find(({ id }) => id === holdId) ?? (await findHold(orm, holdId));
  const hold = await viewHold(orm, world, record);
  const [phases, members] = await Promise.all([readJson(orm, phasesOf(record)), readJson(orm, worstMembersOf(record))]);
  const { unacknowledged = 0, undrained = 0, signalledAt = null, drainedAt = null } = phases[0] ?? {};
  const isSpreading = !record.synced && hold.stoppedAt === null;
  const endOf = (at: number | null, open: number) =>
    open > 0 || isSpreading ? null : iso(Math.max(at ?? 0, record.createdAt));
  return {
    hold,
    signalledAt: endOf(signalledAt, unacknowledged),
    drainedAt: endOf(drainedAt, undrained),
    unacknowledged,
    lanes: await readLanes(orm, world, members),
  };
}
