/** What a change to a run's stream needs, beyond what `lockRuns` loads. */
import { sql } from "drizzle-orm";
import { jsonParameter, readJson, rowsOf } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { operations, pauses } from "@/db/schema";
import type { RunDraft } from "@/lib/domain/engine/run/draft";
import { streamOf } from "@/lib/domain/engine/run/stream";
import { tellPast } from "@/lib/domain/engine/run/stream-news";
import { readFactsOf } from "@/lib/services/engine/queries/doubt";

/** Loads the operations of `step` and later steps that have chunks, for a change that may retract them. */
export async function loadOperationsWithChunks(tx: Executor, draft: RunDraft, step: number): Promise<void> {
  if (!draft.run.stream?.bytes) return;
  const clauses = sql`where run_id = ${draft.run.id} and step >= ${step} and chunks is not null order by created_at`;
  for (const operation of await readJson(tx, rowsOf(operations, clauses))) {
    if (!draft.operations.has(operation.id)) draft.operations.set(operation.id, operation);
  }
}

/** Adds to these runs' streams the pauses that ended while nobody was reading. Usually that takes no query. */
export async function tellMissedPauses(tx: Executor, drafts: RunDraft[]): Promise<void> {
  const behind = drafts
    .filter((draft) => draft.pause && draft.pause.requestedAt > streamOf(draft).pausedAt)
    .map((draft) => ({ id: draft.run.id, since: new Date(streamOf(draft).pausedAt) }));
  const missedIds = sql`
    select pause.id from json_to_recordset(${jsonParameter(behind)}) as run(id uuid, since timestamptz), lateral (
      select id from ${pauses} where run_id = run.id and requested_at > since and released_at is not null offset 0) pause`;
  const clauses = sql`where id = any(array(${missedIds})) order by requested_at`;
  const missed = behind.length > 0 ? await readJson(tx, rowsOf(pauses, clauses)) : [];
  const missedByRun = new Map(missed.map(({ runId }) => [runId, [] as typeof missed]));
  for (const pause of missed) missedByRun.get(pause.runId)?.push(pause);
  const facts = missed.length > 0 ? await readFactsOf(tx, [...missedByRun.keys()]) : new Map();
  for (const draft of drafts) tellPast(draft, missedByRun.get(draft.run.id) ?? [], facts);
}
