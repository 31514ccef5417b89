import { randomUUID } from "node:crypto";
import { and, eq, inArray, isNull, or, type SQL, sql } from "drizzle-orm";
import { readJson } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { holds, runs, unfinishedReleases } from "@/db/schema";
import type { HoldRecord } from "@/lib/domain/engine/model/records";
import {
  coveredBy,
  heldAncestorOf,
  unfinished,
  withDescendants,
  withIds,
  withinScope,
} from "@/lib/services/engine/queries/filters";
import { listRunIds, listSlices, SLICE_RUNS, untilNoneIsLeft } from "@/lib/services/engine/transaction/slices";
import { transact, type UnitOfWork } from "@/lib/services/engine/transaction/transact";
import type { Services } from "@/lib/services/shared/context";
import { ServiceError } from "@/lib/services/shared/errors";
import type { ActorRef } from "@/sdk/src/protocol";
import { endHold } from "./end";

/**
 * A parent counts as paused only while all its descendants are. So a descendant cannot be released without its parent.
 */
async function requireParentsGoToo(unit: UnitOfWork, hold: HoldRecord, runIds: string[]): Promise<void> {
  const [child] = await unit.tx
    .select({ id: runs.id })
    .from(runs)
    .where(sql`${unfinished} and ${withIds(runIds)} and ${heldAncestorOf(hold, sql`not ${withDescendants(runIds)}`)}`)
    .limit(1);
  if (child) {
    throw new ServiceError(
      "conflict",
      `runIds: the run ${child.id} is held with its parent. Resume the parent, and its children go with it.`,
    );
  }
}

/** Some runs to release from a hold that goes on standing. Their descendants go with them. */
interface Release {
  runIds: string[];
  actor: ActorRef;
  reason?: string | undefined;
}

function stillHeld(standing: HoldRecord[], { runIds }: Release): SQL {
  return sql`${withDescendants(runIds)} and ${or(sql`false`, ...standing.map(coveredBy))}`;
}

/** `releaseId` is set if the release has more runs than its first slice, which `released` counts. */
export type Begun = { released: number; releaseId?: string };

/**
 * Releases the first slice of the runs. If there are more, it puts the release on record, so that it is finished even
 * if this server stops, and so that a press of Pause no longer takes these holds for whole. It needs the hold lock
 * exclusively. Call `finishRelease` after the commit.
 */
export async function beginRelease(unit: UnitOfWork, from: HoldRecord[], release: Release): Promise<Begun> {
  const standing = from.filter((hold) => hold.releasedAt === null);
  for (const hold of standing) await requireParentsGoToo(unit, hold, release.runIds);
  const found = await listRunIds(unit.tx, stillHeld(standing, release), SLICE_RUNS + 1);
  const released = await releaseSlice(unit, standing, found.slice(0, SLICE_RUNS), release);
  if (found.length <= SLICE_RUNS) return { released };
  const id = randomUUID();
  await unit.tx
    .insert(unfinishedReleases)
    .values({ ...release, id, holdIds: standing.map((hold) => hold.id), createdAt: sql`clock_timestamp()` });
  return { released, releaseId: id };
}

/** Gives how many runs the whole release has let go. */
export async function finishRelease(services: Services, { released, releaseId }: Begun): Promise<number> {
  if (!releaseId) return released;
  return released + (await finishReleases(services, eq(unfinishedReleases.id, releaseId)));
}

/** Finishes the releases that a server stopped in the middle of. It leaves a new one to the request that began it. */
export async function finishAbandonedReleases(services: Services): Promise<void> {
  await finishReleases(services, sql`created_at < now() - interval '5 seconds'`);
}

async function finishReleases(services: Services, where: SQL): Promise<number> {
  const { orm } = services.db;
  let released = 0;
  for (const { id, holdIds, runIds, actor, reason } of await orm.select().from(unfinishedReleases).where(where)) {
    const release = { runIds, actor, reason: reason ?? undefined };
    // They are counted first, because the job joins in if this takes long.
    released += await orm.$count(runs, stillHeld(await readStanding(orm, holdIds), release));
    await releaseInSlices(services, holdIds, release);
    await orm.delete(unfinishedReleases).where(eq(unfinishedReleases.id, id));
  }
  return released;
}

function readStanding(executor: Executor, holdIds: string[]): Promise<HoldRecord[]> {
  return executor
    .select()
    .from(holds)
    .where(and(inArray(holds.id, holdIds), isNull(holds.releasedAt)));
}

/** Releases parents first. The release must already be on record, as a ramp or by `beginRelease`. */
export function releaseInSlices(services: Services, holdIds: string[], release: Release): Promise<void> {
  const { db } = services;
  const listLeft = async () => listSlices(db, stillHeld(await readStanding(db.orm, holdIds), release));
  return untilNoneIsLeft(listLeft, (slice) =>
    transact(services, "none", async (unit) =>
      releaseSlice(unit, await readStanding(unit.tx, holdIds), slice, release),
    ),
  );
}

async function releaseSlice(
  unit: UnitOfWork,
  standing: HoldRecord[],
  slice: string[],
  { actor, reason }: Release,
): Promise<number> {
  const drafts = await unit.lockRuns(sql`${unfinished} and ${withIds(slice)}`);
  const released = new Set<string>();

  for (const hold of standing) {
    const covered = drafts.filter(({ run }) => run.holdIds.includes(hold.id));
    const [first] = covered;
    if (!first) continue;
    for (const { run } of covered) {
      run.releasedHoldIds = [...run.releasedHoldIds, hold.id];
      released.add(run.id);
    }
    const coveredIds = covered.map(({ run }) => run.id);
    unit.record(
      { type: "hold.runs_released", data: { runIds: coveredIds, reason } },
      { at: first.now, actor, holdId: hold.id },
    );
    // A hold on named runs can never cover any others. So when its last run is released, the hold ends.
    const hasOthers = sql<boolean>`exists (
      select from ${runs} where ${withinScope(hold.scope)} and ${coveredBy(hold)} and not ${withIds(coveredIds)})`;
    const coversNoMore = "runIds" in hold.scope && !(await readJson(unit.tx, hasOthers));
    if (coversNoMore) await endHold(unit, hold.id, actor, "command", reason);
    else if (hold.runsPerSecond === null)
      await unit.tx
        .update(holds)
        .set({ releaseReason: reason ?? null })
        .where(eq(holds.id, hold.id));
  }
  return released.size;
}
