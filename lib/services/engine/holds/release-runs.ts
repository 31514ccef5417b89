import { eq, sql } from "drizzle-orm";
import { holds, runs } from "@/db/schema";
import type { HoldRecord } from "@/lib/domain/engine/model/records";
import { heldAncestorOf, heldBy, unfinished, withDescendants, withIds } from "@/lib/services/engine/queries/filters";
import type { UnitOfWork } from "@/lib/services/engine/transaction/transact";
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

/**
 * Releases these runs and their descendants from these holds, and gives how many that was. It needs the hold lock
 * exclusively.
 */
export async function releaseRuns(
  unit: UnitOfWork,
  from: HoldRecord[],
  runIds: string[],
  actor: ActorRef,
  reason?: string,
): Promise<number> {
  const standing = from.filter((hold) => hold.releasedAt === null);
  for (const hold of standing) await requireParentsGoToo(unit, hold, runIds);
  const drafts = await unit.lockRuns(sql`${unfinished} and ${withDescendants(runIds)}`);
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
    const coversNoMore =
      "runIds" in hold.scope && (await unit.tx.$count(runs, sql`${heldBy(hold)} and not ${withIds(coveredIds)}`)) === 0;
    if (coversNoMore) await endHold(unit, hold.id, actor, "command", reason);
    else if (hold.runsPerSecond === null)
      await unit.tx
        .update(holds)
        .set({ releaseReason: reason ?? null })
        .where(eq(holds.id, hold.id));
  }
  return released.size;
}
