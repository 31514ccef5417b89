import { inArray } from "drizzle-orm";
import type { Executor } from "@/db/database";
import { strayWrites } from "@/db/schema";
import { payloadNames } from "@/lib/domain/payload-names";
import type { RunRecord } from "@/lib/domain/records";
import type { RunDraft } from "@/lib/domain/run/draft";
import { childIdOf, operationIdOf } from "@/lib/domain/run/ids";
import { untrackedWriteId } from "@/lib/domain/run/stray-writes";
import { loadChildren, loadInboxes } from "@/lib/services/engine/load-news";
import type { UnitOfWork } from "@/lib/services/engine/transact";
import { id } from "@/lib/services/fields";
import { loadPayloads } from "@/lib/services/payloads/store";
import { withIds } from "@/lib/services/runs/filters";
import type { Batch, Item, Note } from "@/sdk/src/protocol";

export function runIdsOf(batch: Batch): string[] {
  return [...new Set([...batch.runs, ...batch.notes].map(({ runId }) => runId))];
}

function operationIdsOf(run: RunRecord, item: Item): string[] {
  if (item.type === "effect_ended") return [item.operationId];
  if (item.type === "step_failed") return item.escapedKeys.map((key) => operationIdOf(run, key));
  return "key" in item ? [operationIdOf(run, item.key)] : [];
}

function childIdsOf(run: RunRecord, item: Item): string[] {
  if (item.type === "spawn") return [childIdOf(run, item.key)];
  return item.type === "wait" && item.childId && id.safeParse(item.childId).success ? [item.childId] : [];
}

async function loadKnownWrites(tx: Executor, drafts: Map<string, RunDraft>, notes: Note[]): Promise<void> {
  const ids = notes.filter((note) => note.type === "untracked_write").map(untrackedWriteId);
  if (ids.length === 0) return;
  const known = await tx
    .select({ id: strayWrites.id, runId: strayWrites.runId })
    .from(strayWrites)
    .where(inArray(strayWrites.id, ids));
  for (const { id, runId } of known) drafts.get(runId)?.strayWriteIds.add(id);
}

/** Locks a batch's runs and loads all that its items may need, so that the rules can run without I/O. */
export async function loadBatch(unit: UnitOfWork, batch: Batch): Promise<Map<string, RunDraft>> {
  const itemsByRun = new Map<string, Item[]>();
  for (const { runId, items } of batch.runs) itemsByRun.set(runId, [...(itemsByRun.get(runId) ?? []), ...items]);
  const itemsOf = (run: RunRecord): Item[] => itemsByRun.get(run.id) ?? [];

  const drafts = await unit.lockRuns(withIds(runIdsOf(batch)), {
    operationIds: (run) => itemsOf(run).flatMap((item) => operationIdsOf(run, item)),
  });
  const isReceive = (item: Item): boolean => item.type === "wait" && item.kind === "receive";
  await loadInboxes(
    unit.tx,
    drafts.map((draft) => ({ draft, count: itemsOf(draft.run).filter(isReceive).length })),
  );
  await loadChildren(
    unit.tx,
    drafts.map((draft) => ({ draft, childIds: itemsOf(draft.run).flatMap((item) => childIdsOf(draft.run, item)) })),
  );
  await loadPayloads(unit.tx, drafts, ({ operations }) =>
    [...operations.values()]
      .filter(({ settledOrder }) => settledOrder !== null)
      .map(({ id }) => payloadNames.outcome(id)),
  );
  const byId = new Map(drafts.map((draft) => [draft.run.id, draft]));
  await loadKnownWrites(unit.tx, byId, batch.notes);
  return byId;
}
