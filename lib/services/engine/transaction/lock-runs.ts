import { type SQL, sql } from "drizzle-orm";
import { jsonRows, noRows, readJson, readTogether, rowsOf, uuidArray } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { packerOf } from "@/db/packed-rows";
import { leases, operations, pauses, runs } from "@/db/schema";
import type { LeaseRecord, OperationRecord, RunRecord } from "@/lib/domain/engine/model/records";
import { RunDraft } from "@/lib/domain/engine/run/draft";
import { followHolds } from "@/lib/domain/engine/run/follow-holds";
import { recordVouch } from "@/lib/domain/engine/run/items/vouch";
import { activeStatuses } from "@/lib/domain/engine/run/status";
import { descendantsOf, listOf } from "@/lib/services/engine/queries/filters";
import { toWorld, worldQueriesAbout } from "@/lib/services/engine/queries/world";
import { firstOpenOperations, loadCrowded, packedOperations } from "./load-operations";

const packedRuns = packerOf(runs);
const packedPauses = packerOf(pauses);

const orders = { id: sql`order by id`, longestReady: sql`order by ready_at`, any: sql`` };

export interface LockOptions {
  limit?: number;
  /**
   * Passes over the runs that another transaction has locked, and takes the others in this order. Without it the runs
   * are waited for, always in order of id, which prevents deadlocks.
   */
  unlockedOnly?: keyof typeof orders;
  /** Operations to load even if they have settled. */
  operationIds?: (run: RunRecord) => string[];
  /** Set if those are the only ones that the caller will end. Of a run with very many, it then gets only a sample. */
  takesSample?: boolean;
  /** The agents of any children that the caller will create. */
  childAgents?: string[];
}

export async function lockRuns(tx: Executor, where: SQL, options: LockOptions = {}): Promise<RunDraft[]> {
  const limit = options.limit === undefined ? sql`` : sql`limit ${options.limit}`;
  const { unlockedOnly } = options;
  const locking = sql`${orders[unlockedOnly ?? "id"]} ${limit} for update ${sql.raw(unlockedOnly ? "skip locked" : "")}`;
  const locked = packedRuns.unpack(
    await readJson(tx, packedRuns.read(sql`select * from ${runs} where ${where} ${locking}`)),
  );
  if (locked.length === 0) return [];

  // The rest is read in a second statement. The first may have waited for a lock, and it sees other tables as they were
  // before that wait.
  const idsOf = (isWanted: (run: RunRecord) => boolean): string[] => locked.filter(isWanted).map((run) => run.id);
  const askedIds = new Map(locked.map((run) => [run, options.operationIds?.(run) ?? []]));
  const pauseIds = locked.flatMap((run) => run.pauseId ?? []);
  const leaseholderIds = idsOf((run) => run.hasLeases);
  const parentIds = idsOf((run) => run.hasChildren);
  const found = await readTogether(tx, {
    ...worldQueriesAbout(locked, options.childAgents),
    open: firstOpenOperations(locked),
    asked: packedOperations.read(
      sql`select * from ${operations} where id = any(${uuidArray([...askedIds.values()].flat())})`,
    ),
    pauses:
      pauseIds.length > 0
        ? packedPauses.read(sql`select * from ${pauses} where id = any(${uuidArray(pauseIds)})`)
        : noRows<unknown[]>(),
    leases:
      leaseholderIds.length > 0
        ? rowsOf(leases, sql`where run_id = any(${uuidArray(leaseholderIds)}) and status <> 'released'`)
        : noRows<LeaseRecord>(),
    descendants: parentIds.length > 0 ? activeDescendantsOf(parentIds) : noRows<Descendant>(),
  });

  const world = toWorld(found);
  const drafts = new Map(locked.map((run) => [run.id, new RunDraft(run, world)]));
  const addOperation = (operation: OperationRecord) =>
    drafts.get(operation.runId)?.operations.set(operation.id, operation);
  packedOperations.unpack(found.open).forEach(addOperation);
  await loadCrowded(
    tx,
    [...drafts.values()],
    options.takesSample ? (run) => askedIds.get(run)?.length ?? 0 : undefined,
  );
  packedOperations.unpack(found.asked).forEach(addOperation);
  for (const lease of found.leases) drafts.get(lease.runId)?.leases.push(lease);
  for (const pause of packedPauses.unpack(found.pauses)) {
    const draft = drafts.get(pause.runId);
    if (draft) draft.pause = pause;
  }
  for (const { id, ancestorIds } of found.descendants) {
    for (const ancestorId of ancestorIds) drafts.get(ancestorId)?.activeDescendantIds.add(id);
  }
  for (const draft of drafts.values()) {
    recordVouch(draft);
    followHolds(draft);
  }
  return [...drafts.values()];
}

type Descendant = Pick<RunRecord, "id" | "ancestorIds">;

function activeDescendantsOf(parentIds: string[]): SQL<Descendant[]> {
  return jsonRows(sql`
    select id, ancestor_ids as "ancestorIds" from ${runs}
    where ${descendantsOf(parentIds)} and status in ${listOf(activeStatuses)}`);
}
