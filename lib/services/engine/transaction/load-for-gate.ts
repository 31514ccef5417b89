import { sql } from "drizzle-orm";
import { readJson, rowsOf, uuidArray } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { operations } from "@/db/schema";
import { payloadNames } from "@/lib/domain/engine/model/payload-names";
import { fingerprintOf, waitingRepeats } from "@/lib/domain/engine/run/ambiguous-failures";
import type { RunDraft } from "@/lib/domain/engine/run/draft";
import { loadPayloads } from "@/lib/services/engine/payloads/store";
import type { Item } from "@/sdk/src/protocol";

/** Loads the ambiguous failures that the effects among these items, or those that wait at the gate, would repeat. */
export async function loadFirstAttempts(
  tx: Executor,
  drafts: RunDraft[],
  itemsOf: (draft: RunDraft) => Item[],
): Promise<void> {
  const doubtful = new Map(drafts.filter(({ run }) => run.hasAmbiguousFailures).map((draft) => [draft.run.id, draft]));
  const fingerprints = [...doubtful].flatMap(([runId, draft]) => {
    const asked = itemsOf(draft).map((item) => (item.type === "effect_intent" ? fingerprintOf(runId, item) : null));
    return [...asked, ...waitingRepeats(draft).map(({ fingerprint }) => fingerprint)].filter((each) => each !== null);
  });
  if (fingerprints.length === 0) return;
  const firsts = await readJson(
    tx,
    rowsOf(
      operations,
      sql`where status = 'failed' and fingerprint = any(${uuidArray(fingerprints)}) order by created_at`,
    ),
  );
  for (const first of firsts) doubtful.get(first.runId)?.operations.set(first.id, first);
}

/** Loads the outcome of each settled operation that the drafts have. */
export function loadOutcomes(tx: Executor, drafts: RunDraft[]): Promise<void> {
  return loadPayloads(tx, drafts, (draft) =>
    [...draft.operations.values()].flatMap(({ id, settledOrder, happened }) => [
      ...(settledOrder === null ? [] : [payloadNames.outcome(id)]),
      ...(happened ? [payloadNames.foundResult(id)] : []),
    ]),
  );
}
