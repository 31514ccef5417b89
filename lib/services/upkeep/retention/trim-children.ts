/**
 * Removes the finished children that a run spawned before its boundary, each with its descendants.
 *
 * A child's id comes from the step that spawns it, and the run never again takes a step before its boundary, so it
 * cannot spawn such a child twice. But it may still join one. All that it remembers of the earlier steps is in the
 * boundary's state, so a child stays while its id is in there.
 */
import { sql } from "drizzle-orm";
import { jsonRows, readJson, uuidArray } from "@/db/bulk";
import { type Executor, queryRows } from "@/db/database";
import { operations, type RunTrim, runs } from "@/db/schema";
import { payloadNames } from "@/lib/domain/engine/model/payload-names";
import { readPayloads } from "@/lib/services/engine/payloads/store";
import { lastUpTo, PAST_LAST_EVENT, timeOf } from "@/lib/services/engine/timeline/seek";
import { type Batches, inOneBatch } from "./batches";
import { expireFamilies } from "./runs";

const OPERATIONS_PER_BATCH = 500;
const CHILDREN_PER_BATCH = 50;

const uuids = /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}/gi;

/** Undefined if the state cannot be read, and so might name any child. */
async function readRememberedIds(tx: Executor, { runId, checkpoint }: RunTrim): Promise<Set<string> | undefined> {
  const [state] = await readPayloads(tx, [{ runId, name: payloadNames.state(checkpoint) }]);
  if (state?.text === undefined) return undefined;
  return new Set(state.text.match(uuids)?.map((id) => id.toLowerCase()));
}

/** The children that were spawned in the next few steps from `fromStep` on, and the step that follows those. */
async function nextSpawned(tx: Executor, { runId, step }: RunTrim, fromStep: number) {
  const ofSteps = (end: number) => sql`${operations} where run_id = ${runId} and step >= ${fromStep} and step < ${end}`;
  const [last] = await queryRows<{ step: number }>(
    tx,
    sql`select step from ${ofSteps(step)} order by step offset ${OPERATIONS_PER_BATCH} limit 1`,
  );
  const nextStep = last ? last.step + 1 : step;
  const spawned = await readJson(
    tx,
    jsonRows<{ id: string }>(
      sql`select child_id as id from ${ofSteps(nextStep)} and kind = 'spawn' and child_id is not null`,
    ),
  );
  return { childIds: spawned.map(({ id }) => id), nextStep };
}

async function expireChildren(tx: Executor, { runId, savedAt }: RunTrim, childIds: string[]): Promise<void> {
  // A retry or a rewind locks the run's ancestors. So while a child is locked here, none of its descendants can restart.
  const locked = await queryRows<{ id: string }>(
    tx,
    sql`select id from ${runs} child
      where id = any(${uuidArray(childIds)}) and finished_at is not null
        and not exists (select from ${operations} where run_id = ${runId} and status = 'waiting' and child_id = child.id)
      for update skip locked`,
  );
  // A finished run can still have events, as when somebody settles one of its effects. A review may need those.
  const lastEventAt = timeOf(lastUpTo(sql`family.id`, PAST_LAST_EVENT));
  const lockedIds = locked.map(({ id }) => id);
  await expireFamilies(tx, lockedIds, sql`${lastEventAt} >= ${savedAt}::bigint`);
}

export function* trimChildren(trim: RunTrim): Batches {
  const remembered = yield* inOneBatch(async (tx) => {
    const hasChildren = await readJson(
      tx,
      sql<boolean | null>`(select has_children from ${runs} where id = ${trim.runId})`,
    );
    return hasChildren ? readRememberedIds(tx, trim) : undefined;
  });
  if (!remembered) return;
  for (let fromStep = 0; fromStep < trim.step; ) {
    const { childIds, nextStep } = yield* inOneBatch((tx) => nextSpawned(tx, trim, fromStep));
    const forgotten = childIds.filter((id) => !remembered.has(id));
    for (let start = 0; start < forgotten.length; start += CHILDREN_PER_BATCH)
      yield* inOneBatch((tx) => expireChildren(tx, trim, forgotten.slice(start, start + CHILDREN_PER_BATCH)));
    fromStep = nextStep;
  }
}
