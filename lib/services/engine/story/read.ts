import { and, eq, inArray } from "drizzle-orm";
import { readJson } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { operations } from "@/db/schema";
import { type Story, type StoryOperation, storyOperations } from "@/lib/contract/engine/story";
import { aboutOperation } from "@/lib/domain/engine/run/journal";
import { operationEntry } from "@/lib/domain/engine/story/entries";
import { iso } from "@/lib/domain/shared/time";
import { showForStory } from "@/lib/services/engine/payloads/show";
import { findRun } from "@/lib/services/engine/queries/runs";
import { PAST_LAST_EVENT } from "@/lib/services/engine/timeline/seek";
import { recordVouchOf } from "@/lib/services/engine/transaction/record-vouches";
import { firstKeptEvent, readTrimmed } from "@/lib/services/engine/trims/boundary";
import { authorise } from "@/lib/services/shared/authorise";
import type { Caller } from "@/lib/services/shared/context";
import { parse } from "@/lib/services/shared/parse";
import { readEntries } from "./read-entries";
import { bringUpToDate, fillIn, leavesOf, payloadsOf } from "./values";

const MOST_CALLS_IN_FLIGHT = 20;

export async function getStory(caller: Caller, input: unknown): Promise<Story> {
  authorise(caller, "read");
  const { runId, cursor, from, ...options } = parse(storyOperations.getStory.input, input);
  const { db } = caller;
  await recordVouchOf(caller, runId);
  const run = await findRun(db.orm, runId);
  const trimmed = await readTrimmed(db.orm, runId);
  const firstKept = trimmed ? await readJson(db.orm, firstKeptEvent(runId)) : 0;
  const range = { runId, from: Math.max(from, firstKept), to: cursor ?? PAST_LAST_EVENT };
  const { entries, earlier } = await readEntries(db, range, options);
  const items = cursor === undefined ? [...entries, ...(await callsInFlight(db.orm, runId))] : entries;

  const leaves = leavesOf(items);
  const ids = leaves.flatMap((leaf) => (leaf.type === "operation" ? leaf.operationId : []));
  const records = await db.orm.select().from(operations).where(inArray(operations.id, ids));
  const byId = new Map(records.map((record) => [record.id, record]));
  for (const leaf of leaves) if (leaf.type === "operation") bringUpToDate(leaf, byId.get(leaf.operationId));

  const attached = run.session !== null;
  const withValues = attached ? leaves.filter(({ type }) => type === "operation") : leaves;
  const { withheld, values } = await showForStory(caller, run, withValues.flatMap(payloadsOf));
  if (!withheld) for (const leaf of withValues) fillIn(leaf, values);
  return { items, nextCursor: earlier === null ? null : String(earlier), attached, withheld, trimmed };
}

/** A call's start is not an event. */
async function callsInFlight(executor: Executor, runId: string): Promise<StoryOperation[]> {
  const calls = await executor
    .select()
    .from(operations)
    .where(and(eq(operations.runId, runId), eq(operations.status, "in_flight"), eq(operations.kind, "call")))
    .orderBy(operations.startedAt)
    .limit(MOST_CALLS_IN_FLIGHT);
  return calls.map((call) =>
    operationEntry(null, iso(call.startedAt ?? call.createdAt), aboutOperation(call), { status: "in_flight" }),
  );
}
