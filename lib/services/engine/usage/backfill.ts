/**
 * Version 0.1.0 kept no meters. A _sweep_ goes through the runs in order of id, counts again from its events each one whose
 * meter lacks its history, and adds the difference to its own meter and to its families'. Counting a run twice does no harm.
 *
 * Until the upgrade is finished an older replica may start more such runs, so the sweep is repeated. That replica may also
 * work on a run that has a meter, so the last sweep counts again every run that was unfinished during that time.
 */

import { isDeepStrictEqual } from "node:util";
import { type SQL, sql } from "drizzle-orm";
import {
  databaseNow,
  jsonRows,
  readJson,
  readTogether,
  rowsOf,
  timestampOf,
  updateChanged,
  writeTogether,
} from "@/db/bulk";
import { type Executor, queryRows } from "@/db/database";
import { events, familyMeters, runs, usageCursor } from "@/db/schema";
import { meterOf } from "@/lib/domain/engine/model/meter";
import { addUsage, noUsage, usageBeyond } from "@/lib/domain/engine/model/usage";
import type { Sweep } from "@/lib/domain/engine/usage/tally";
import { unfinished, withIds } from "@/lib/services/engine/queries/filters";
import { withEventIds } from "@/lib/services/engine/rules/recorded";
import { familyWrites, lockFamilies } from "@/lib/services/engine/transaction/load-watch";
import { listRunIds } from "@/lib/services/engine/transaction/slices";
import type { Services } from "@/lib/services/shared/context";
import { isUpgraded } from "@/lib/services/shared/upgrade";
import type { Usage } from "@/sdk/src/protocol";
import { isCountedInAnyVersion, readCounted } from "./counted";
import { lockCursor } from "./cursor";

const RUNS_SEARCHED = 2000;
const RUNS_PER_SLICE = 50;
const EVENTS_PER_READ = 4000;
const FAMILIES_PER_SLICE = 1000;
const SLICES_PER_PASS = 20;
const REST_BETWEEN_SWEEPS_MS = 600_000;

const lacksHistory = sql`(meter is null or meter ? 'lacksHistory')`;

/** What each run's events add up to, as far as the event `lastId`. */
type Counts = Map<string, { lastId: number; usage: Usage }>;

/** A run is locked while its operations' events are written, so none can appear before the last that has been read. */
async function countOn({ traffic }: Services, executor: Executor, counts: Counts, givesWay: boolean): Promise<void> {
  for (let open = [...counts.keys()]; open.length > 0; ) {
    const each = open.map((id) => sql`(${id}::uuid, ${counts.get(id)?.lastId}::bigint)`);
    const ranges = await readJson(
      executor,
      jsonRows<{ id: string; ids: number[] }>(sql`
        select run.id, array(
          select id from ${events} where run_id = run.id and id > run.last_id order by id
          limit ${Math.ceil(EVENTS_PER_READ / open.length)}) as ids
        from (values ${sql.join(each, sql`, `)}) run (id, last_id)`),
    );
    const unread = ranges.filter(({ ids }) => ids.length > 0);
    open = unread.map(({ id }) => id);
    if (open.length === 0) return;
    const isUnread = withEventIds(unread.flatMap(({ ids }) => ids));
    for (const counted of await readCounted(executor, sql`${isUnread} and ${isCountedInAnyVersion}`)) {
      const count = counts.get(counted.runId);
      if (count) count.usage = addUsage(count.usage, counted.usage);
    }
    for (const { id, ids } of unread)
      counts.set(id, { usage: counts.get(id)?.usage ?? noUsage, lastId: ids.at(-1) ?? 0 });
    if (givesWay) await traffic.giveWayToPresses();
  }
}

/** Nearly all the reading is done before the runs are locked. */
async function recount(services: Services, runIds: string[]): Promise<void> {
  const counts: Counts = new Map(runIds.map((id) => [id, { lastId: 0, usage: noUsage }]));
  await countOn(services, services.db.orm, counts, true);
  await services.db.transaction(async (tx) => {
    const locked = await readJson(tx, rowsOf(runs, sql`where ${withIds(runIds)} order by id for update`));
    await countOn(services, tx, counts, false);
    const families = await lockFamilies(tx, locked);
    const changes = locked.map((run) => {
      const { lacksHistory: _, ...meter } = meterOf(run);
      const missing = usageBeyond(counts.get(run.id)?.usage ?? noUsage, meter.usage);
      for (const family of [...run.ancestorIds, run.id].flatMap((id) => families.get(id) ?? []))
        family.meter = { ...meterOf(family), usage: addUsage(meterOf(family).usage, missing) };
      return { before: run, after: { ...run, meter: { ...meter, usage: addUsage(meter.usage, missing) } } };
    });
    await writeTogether(tx, [updateChanged(runs, changes), familyWrites(families)]);
  });
}

/** A family is whole only when all its runs are, which is known at a sweep's end. Gives whether any is left. */
async function markFamiliesWhole(executor: Executor): Promise<boolean> {
  await queryRows(
    executor,
    sql`update ${familyMeters} set meter = meter - 'lacksHistory' where run_id = any(array(
      select run_id from ${familyMeters} where meter ? 'lacksHistory' limit ${FAMILIES_PER_SLICE} for update skip locked))`,
  );
  return readJson(executor, sql<boolean>`exists (select from ${familyMeters} where meter ? 'lacksHistory')`);
}

function needsRecount({ isLast, mixedSince }: Sweep): SQL {
  if (!isLast || mixedSince === undefined) return lacksHistory;
  return sql`(${lacksHistory} or finished_at is null or finished_at >= ${timestampOf(mixedSince)})`;
}

/** Does one slice, and gives the state that follows it. */
async function advance(services: Services, stored: Sweep, now: number): Promise<Sweep> {
  const { orm } = services.db;
  const isLast = stored.afterId ? stored.isLast : await isUpgraded(services, orm);
  const sweep = { ...stored, isLast, mixedSince: stored.mixedSince ?? (isLast ? undefined : now) };
  if (!sweep.afterId) {
    // Operators and rules are watching the unfinished runs, so those do not wait for their turn.
    const live = await listRunIds(orm, sql`${unfinished} and ${lacksHistory}`, RUNS_PER_SLICE);
    if (live.length > 0) await recount(services, live);
    if (live.length === RUNS_PER_SLICE) return sweep;
  }
  const isAhead = sweep.afterId ? sql`id > ${sweep.afterId}` : sql`true`;
  const { wanted, lastId } = await readTogether(
    orm,
    {
      wanted: sql<string[]>`array(select id from searched where is_wanted order by id limit ${RUNS_PER_SLICE})`,
      lastId: sql<string | null>`(select id from searched order by id desc limit 1)`,
    },
    sql`with searched as materialized (
      select id, ${needsRecount(sweep)} as is_wanted from ${runs} where ${isAhead} order by id limit ${RUNS_SEARCHED})`,
  );
  if (wanted.length > 0) await recount(services, wanted);
  if (lastId) return { ...sweep, afterId: wanted.length === RUNS_PER_SLICE ? wanted.at(-1) : lastId };
  if (await markFamiliesWhole(orm)) return sweep;
  return isLast ? { isDone: true } : { mixedSince: sweep.mixedSince, restUntil: now + REST_BETWEEN_SWEEPS_MS };
}

/** Does a few slices. Gives whether nothing is left to do, now or later. */
export async function backfillMeters(services: Services, shutdown?: AbortSignal): Promise<boolean> {
  const { db, traffic } = services;
  for (let slices = 0; slices < SLICES_PER_PASS && !shutdown?.aborted && !traffic.areHoldsSyncing; slices++) {
    const { sweep, now } = await readTogether(db.orm, {
      sweep: sql<Sweep | null>`(select sweep from ${usageCursor})`,
      now: databaseNow,
    });
    if (!sweep || sweep.isDone) return sweep?.isDone ?? false;
    if (!sweep.afterId && now < (sweep.restUntil ?? 0) && !(await isUpgraded(services, db.orm))) return false;
    const next = await advance(services, sweep, now);
    // If another replica has moved the sweep meanwhile, it is left to that one.
    const isStored = await db.transaction(async (tx) => {
      const cursor = await lockCursor(tx);
      if (!cursor || !isDeepStrictEqual(cursor.sweep, sweep)) return false;
      await tx.update(usageCursor).set({ sweep: next });
      return true;
    });
    if (!isStored) return false;
  }
  return false;
}
