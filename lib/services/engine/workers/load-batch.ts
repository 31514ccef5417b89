import { inArray } from "drizzle-orm";
import type { Executor } from "@/db/database";
import { strayWrites } from "@/db/schema";
import { id } from "@/lib/contract/shared/inputs";
import type { RunRecord } from "@/lib/domain/engine/model/records";
import type { RunDraft } from "@/lib/domain/engine/run/draft";
import { childIdOf, operationIdOf } from "@/lib/domain/engine/run/ids";
import { untrackedWriteId } from "@/lib/domain/engine/run/stray-writes";
import { withIds } from "@/lib/services/engine/queries/filters";
import { loadChildren, loadInboxes } from "@/lib/services/engine/transaction/load-awaited";
import { loadFirstAttempts, loadOutcomes } from "@/lib/services/engine/transaction/load-for-gate";
import { loadOperationsWithChunks, tellMissedPauses } from "@/lib/services/engine/transaction/load-stream";
import type { Use } from "@/lib/services/engine/transaction/load-watch";
import type { UnitOfWork } from "@/lib/services/engine/transaction/transact";
import type { Batch, Item, Note, RunBatch } from "@/sdk/src/protocol";

export function runIdsOf(batch: Batch): string[] {
  return [...new Set([...batch.runs, ...batch.notes].map(({ runId }) => runId))];
}

/** An item, with the step that its run will be in when the item's turn comes. */
interface PlacedItem {
  item: Item;
  step: number;
}

function placeItems(run: RunRecord, parts: RunBatch[]): PlacedItem[] {
  return parts.flatMap(({ epoch, firstSeq, items }) => {
    let { step } = run;
    return items.map((item, index) => {
      const isNew = epoch === run.epoch && firstSeq + index > run.seq;
      return { item, step: isNew && item.type === "checkpoint" && item.cause === "step" ? step++ : step };
    });
  });
}

function operationIdsOf(run: RunRecord, { item, step }: PlacedItem): string[] {
  if ("operationId" in item) return [item.operationId];
  // A step that this batch begins has no stored operations.
  if (step !== run.step) return [];
  if (item.type === "step_failed")
    return [...item.escapedKeys, ...(item.askAgain ?? [])].map((key) => operationIdOf(run, key));
  return "key" in item && item.key !== undefined ? [operationIdOf(run, item.key)] : [];
}

function childIdsOf(run: RunRecord, { item, step }: PlacedItem): string[] {
  if (item.type === "spawn") return [childIdOf({ id: run.id, step }, item.key)];
  return item.type === "wait" && item.childId && id.safeParse(item.childId).success ? [item.childId] : [];
}

function mayForgetOperations(item: Item): boolean {
  return item.type === "step_failed" || (item.type === "checkpoint" && item.cause === "migration");
}

function isMetered({ type }: Item): boolean {
  return type === "effect_intent" || type === "effect_ended" || type === "call_ended";
}

function useOf(draft: RunDraft, placed: PlacedItem[]): Use {
  return {
    draft,
    effectNames: placed.flatMap(({ item }) => (item.type === "effect_intent" ? (item.label ?? item.key) : [])),
    reportsUsage: placed.some(({ item }) => "usage" in item && item.usage !== undefined),
  };
}

async function loadKnownWrites(tx: Executor, drafts: Map<string, RunDraft>, notes: Note[]): Promise<void> {
  const ids = notes.flatMap((note) => {
    const draft = drafts.get(note.runId);
    return draft && note.type === "untracked_write" ? [untrackedWriteId(draft, note)] : [];
  });
  if (ids.length === 0) return;
  const known = await tx
    .select({ id: strayWrites.id, runId: strayWrites.runId })
    .from(strayWrites)
    .where(inArray(strayWrites.id, ids));
  for (const { id, runId } of known) drafts.get(runId)?.strayWriteIds.add(id);
}

/** Locks a batch's runs and loads all that its items may need, so that applying them takes no I/O. */
export async function loadBatch(
  unit: UnitOfWork,
  batch: Batch,
  { takesSample }: { takesSample: boolean },
): Promise<Map<string, RunDraft>> {
  const partsByRun = new Map<string, RunBatch[]>();
  for (const part of batch.runs) partsByRun.set(part.runId, [...(partsByRun.get(part.runId) ?? []), part]);
  const placed = new Map<string, PlacedItem[]>();
  function itemsOf(run: RunRecord): PlacedItem[] {
    const items = placed.get(run.id) ?? placeItems(run, partsByRun.get(run.id) ?? []);
    placed.set(run.id, items);
    return items;
  }

  const drafts = await unit.lockRuns(withIds(runIdsOf(batch)), {
    operationIds: (run) => itemsOf(run).flatMap((item) => operationIdsOf(run, item)),
    takesSample,
    childAgents: batch.runs.flatMap(({ items }) => items.flatMap((item) => (item.type === "spawn" ? item.agent : []))),
  });
  const isReceive = ({ item }: PlacedItem): boolean => item.type === "wait" && item.kind === "receive";
  await loadInboxes(
    unit.tx,
    drafts.map((draft) => ({ draft, count: itemsOf(draft.run).filter(isReceive).length })),
  );
  await loadChildren(
    unit.tx,
    drafts.map((draft) => ({ draft, childIds: itemsOf(draft.run).flatMap((item) => childIdsOf(draft.run, item)) })),
  );
  const byId = new Map(drafts.map((draft) => [draft.run.id, draft]));
  await loadFirstAttempts(unit.tx, drafts, ({ run }) => itemsOf(run).map(({ item }) => item));
  // Chunks name their operation, but have no use for its outcome.
  const needOutcomes = drafts.filter(({ run }) => itemsOf(run).some(({ item }) => item.type !== "chunks"));
  await loadOutcomes(unit.tx, needOutcomes);
  await loadKnownWrites(unit.tx, byId, batch.notes);
  const withItem = (isWanted: (item: Item) => boolean): RunDraft[] =>
    drafts.filter(({ run }) => itemsOf(run).some(({ item }) => isWanted(item)));
  for (const draft of withItem(mayForgetOperations)) await loadOperationsWithChunks(unit.tx, draft, draft.run.step);
  // A pause that is over comes before the chunks that follow it. A run that is stopping now must not wait for the query.
  const emitting = withItem(({ type }) => type === "chunks");
  await tellMissedPauses(
    unit.tx,
    emitting.filter(({ pause }) => typeof pause?.releasedAt === "number"),
  );
  // This comes last, because other workers' batches may be waiting for what it locks.
  await unit.watch(withItem(isMetered).map((draft) => useOf(draft, itemsOf(draft.run))));
  return byId;
}
