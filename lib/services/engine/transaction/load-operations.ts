/**
 * Loads runs' open operations. A step may have many thousands at once, and each of its worker's batches concerns only a
 * few. Loading them all for each batch would make the step's cost grow with the square of their number.
 */
import { type SQL, sql } from "drizzle-orm";
import { type JsonSql, jsonParameter, readJson, uuidArray } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { type Packed, packerOf } from "@/db/packed-rows";
import { operations } from "@/db/schema";
import { operationKind } from "@/lib/contract/engine/worker-protocol";
import { openOperationStatuses, type RunRecord } from "@/lib/domain/engine/model/records";
import type { RunDraft } from "@/lib/domain/engine/run/draft";
import { SHOWN_IN_FLIGHT } from "@/lib/domain/engine/run/settle";
import { listOf } from "@/lib/services/engine/queries/filters";

/** A run with this many open operations is crowded. */
const CROWDED = 100;

export const packedOperations = packerOf(operations);

const isOpen = sql`status in ${listOf(openOperationStatuses)}`;

function openUpTo(condition: SQL, limit: SQL): SQL {
  return sql`lateral (select * from ${operations} where run_id = run.id and ${condition} limit ${limit}) open`;
}

/** Every open operation of each run, or else enough of them to show that it is crowded. */
export function firstOpenOperations(runs: RunRecord[]): JsonSql<Packed> {
  return packedOperations.read(sql`
    select open.* from unnest(${uuidArray(runs.map(({ id }) => id))}) run (id), ${openUpTo(isOpen, sql.raw(`${CROWDED}`))}
    order by open.created_at`);
}

/** All that are held or unknown, and of each kind of the others enough that some are left after `changing` have ended. */
function samples(wants: { id: string; changing: number }[]): JsonSql<Packed> {
  const most = sql`case when wanted_status in ('in_flight', 'waiting') then changing + ${sql.raw(`${SHOWN_IN_FLIGHT}`)} end`;
  return packedOperations.read(sql`
    select open.* from json_to_recordset(${jsonParameter(wants)}) run (id uuid, changing int),
      json_array_elements_text(${jsonParameter(openOperationStatuses)}) wanted_status,
      json_array_elements_text(${jsonParameter(operationKind.options)}) wanted_kind,
      ${openUpTo(sql`${isOpen} and status = wanted_status and kind = wanted_kind`, most)}
    order by open.created_at`);
}

/**
 * Loads the rest for the drafts that `firstOpenOperations` has shown to be crowded. Given `countChanging`, which says
 * how many of a run's operations the caller may end, it loads only a sample.
 */
export async function loadCrowded(
  tx: Executor,
  drafts: RunDraft[],
  countChanging?: (run: RunRecord) => number,
): Promise<void> {
  const crowded = new Map(
    drafts.filter((draft) => draft.operations.size >= CROWDED).map((each) => [each.run.id, each]),
  );
  if (crowded.size === 0) return;
  const rest = countChanging
    ? samples([...crowded.values()].map(({ run }) => ({ id: run.id, changing: countChanging(run) })))
    : packedOperations.read(
        sql`select * from ${operations} where run_id = any(${uuidArray(crowded.keys())}) and ${isOpen} order by created_at`,
      );
  for (const draft of crowded.values()) {
    draft.hasAllOperations = !countChanging;
    draft.operations.clear();
  }
  for (const operation of packedOperations.unpack(await readJson(tx, rest)))
    crowded.get(operation.runId)?.operations.set(operation.id, operation);
}
