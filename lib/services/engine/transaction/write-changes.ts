import { type SQL, sql } from "drizzle-orm";
import { insertInto, updateChanged, uuidArray } from "@/db/bulk";
import {
  checkpoints,
  failedResumes,
  holdMembers,
  leases,
  messages,
  nudges,
  operations,
  pauses,
  payloads,
  runs,
  strayWrites,
  streamParts,
} from "@/db/schema";
import type { RunChanges, RunDraft } from "@/lib/domain/engine/run/draft";
import { toDeltaRow, toPayloadRow } from "@/lib/services/engine/payloads/store";

/** One write for each table that the drafts have changed. The caller writes events and signals. */
export function writesOf(locked: RunDraft[], created: RunDraft[]): (SQL | undefined)[] {
  const drafts = [...locked, ...created];
  const gather = <Row>(pick: (changes: RunChanges) => Iterable<Row>): Row[] =>
    drafts.flatMap(({ changes }) => [...pick(changes)]);
  // An effect's late result can arrive after its run was erased.
  const keeping = drafts.filter(({ run }) => run.erasedAt === null);
  const payloadRows = keeping.flatMap(({ run, changes }) => [
    ...[...changes.payloads].map(([name, text]) => toPayloadRow(run.id, name, text)),
    ...[...changes.deltas].map(([name, delta]) => toDeltaRow(run.id, name, delta)),
  ]);
  return [
    updateChanged(
      runs,
      locked.map(({ before, run }) => ({ before, after: run })),
    ),
    insertInto(
      runs,
      created.map(({ run }) => run),
    ),
    insertInto(
      pauses,
      gather((changes) => changes.pauses),
      { replaceBy: [pauses.id] },
    ),
    insertInto(
      operations,
      gather((changes) => changes.operations),
      { replaceBy: [operations.id] },
    ),
    insertInto(
      leases,
      gather((changes) => changes.leases),
      { replaceBy: [leases.id] },
    ),
    insertInto(
      messages,
      gather((changes) => changes.messages),
      { replaceBy: [messages.id] },
    ),
    insertInto(payloads, payloadRows, { replaceBy: [payloads.runId, payloads.name] }),
    insertInto(
      checkpoints,
      gather((changes) => changes.checkpoints),
    ),
    insertInto(
      holdMembers,
      gather((changes) => changes.holdMembers),
      "skip",
    ),
    insertInto(
      strayWrites,
      gather((changes) => changes.strayWrites),
      "skip",
    ),
    insertInto(
      nudges,
      [...new Set(gather((changes) => changes.nudges))].map((runId) => ({ runId })),
    ),
    insertInto(
      failedResumes,
      gather((changes) => changes.failedResumes),
      "skip",
    ),
    insertInto(
      streamParts,
      gather((changes) => changes.streamParts),
    ),
    ...drafts.map(returnMessages),
  ];
}

function returnMessages({ run, changes }: RunDraft): SQL | undefined {
  const { returnedMessageIds, returnMessagesFromStep } = changes;
  if (run.messageCount === 0 || (returnedMessageIds.length === 0 && returnMessagesFromStep === null)) return undefined;
  return sql`
    update ${messages} set received_at = null, received_step = null
    where run_id = ${run.id} and (id = any(${uuidArray(returnedMessageIds)}) or received_step >= ${returnMessagesFromStep})`;
}
