import { and, eq, inArray, isNull, or, type SQL, sql } from "drizzle-orm";
import { readJson } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { holds, runs } from "@/db/schema";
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

/**
 * Releases the first slice of the runs, and gives how many that was. It needs the hold lock exclusively. Call
 * `finishRelease` after the commit.
 */
export async function beginRelease(unit: UnitOfWork, from: HoldRecord[], release: Release): Promise<number> {
  const standing = from.filter((hold) => hold.releasedAt === null);
  for (const hold of standing) await requireParentsGoToo(unit, hold, release.runIds);
  const slice = await listRunIds(unit.tx, stillHeld(standing, release), SLICE_RUNS);
  return releaseSlice(unit, standing, slice, release);
}

/**
 * Releases the runs in slices, parents first, and gives how many that was. The release must already be on record, as a
 * ramp or by `beginRelease`, so that a press of Pause no longer takes these holds for whole.
 */
export async function finishRelease(services: Services, holdIds: string[], release: Release): Promise<number> {
  const readStanding = (executor: Executor) =>
    executor
      .select()
      .from(holds)
      .where(and(inArray(holds.id, holdIds), isNull(holds.releasedAt)));
  const listLeft = async () => listSlices(services.db, stillHeld(await readStanding(services.db.orm), release));
  let released = 0;
  await untilNoneIsLeft(listLeft, async (slice) => {
    released += await transact(services, "none", async (unit) =>
      releaseSlice(unit, await readStanding(unit.tx), slice, release),
    );
  });
  return released;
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
