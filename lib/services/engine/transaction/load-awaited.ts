import { sql } from "drizzle-orm";
import { jsonParameter, readJson, rowsOf, uuidArray } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { messages, runs } from "@/db/schema";
import { payloadNames } from "@/lib/domain/engine/model/payload-names";
import type { RunDraft } from "@/lib/domain/engine/run/draft";
import { loadPayloads, readPayloads } from "@/lib/services/engine/payloads/store";
import { describeError } from "@/sdk/src/protocol";

/** Loads the next `count` messages of each run, with their bodies. */
export async function loadInboxes(tx: Executor, wants: { draft: RunDraft; count: number }[]): Promise<void> {
  const wanted = wants.filter(({ draft, count }) => count > 0 && draft.run.messageCount > 0);
  if (wanted.length === 0) return;
  const counts = jsonParameter(wanted.map(({ draft, count }) => ({ id: draft.run.id, count })));
  const found = await readJson(
    tx,
    rowsOf(
      messages,
      sql`where id in (
        select next.id from json_to_recordset(${counts}) as run(id uuid, count int), lateral (
          select id from ${messages} where run_id = run.id and received_at is null and skipped_at is null
          order by number limit run.count
        ) next
      ) order by number`,
    ),
  );
  const drafts = new Map(wanted.map(({ draft }) => [draft.run.id, draft]));
  for (const message of found) drafts.get(message.runId)?.inbox.push(message);
  await loadPayloads(tx, [...drafts.values()], ({ inbox }) => inbox.map(({ id }) => payloadNames.message(id)));
}

/** Loads those of the given runs that exist and are children of their draft, with the results of completed ones. */
export async function loadChildren(tx: Executor, wants: { draft: RunDraft; childIds: string[] }[]): Promise<void> {
  const wanted = wants.filter(({ draft, childIds }) => childIds.length > 0 && draft.run.hasChildren);
  if (wanted.length === 0) return;
  const children = await tx
    .select({ id: runs.id, parentId: runs.parentId, status: runs.status, error: runs.error })
    .from(runs)
    .where(sql`${runs.id} = any(${uuidArray(wanted.flatMap(({ childIds }) => childIds))})`);
  const results = await readPayloads(
    tx,
    children.filter(({ status }) => status === "completed").map(({ id }) => ({ runId: id, name: payloadNames.result })),
  );
  const drafts = new Map(wanted.map(({ draft }) => [draft.run.id, draft]));
  for (const { id, parentId, status, error } of children) {
    const result = results.find(({ runId }) => runId === id)?.text;
    drafts.get(parentId ?? "")?.childStatuses.set(id, { status, failure: error && describeError(error), result });
  }
}
