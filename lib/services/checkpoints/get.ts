import { and, desc, eq, lt, sql } from "drizzle-orm";
import { z } from "zod";
import type { Executor } from "@/db/database";
import { checkpoints, events } from "@/db/schema";
import { payloadNames } from "@/lib/domain/payload-names";
import type { CheckpointRecord, RunRecord } from "@/lib/domain/records";
import type { CheckpointDetail } from "@/lib/domain/run-views";
import { abridgeDifference } from "@/lib/domain/values/abridge";
import { diff } from "@/lib/domain/values/diff";
import { show, withTag } from "@/lib/domain/values/shown";
import { authorise } from "@/lib/services/authorise";
import type { Caller } from "@/lib/services/context";
import { ServiceError } from "@/lib/services/errors";
import { id } from "@/lib/services/fields";
import { parse } from "@/lib/services/parse";
import { abridgedFlag, presented } from "@/lib/services/payloads/abridged";
import { showPayloads } from "@/lib/services/payloads/show";
import { findRun } from "@/lib/services/runs/find";
import type { Json } from "@/sdk/src/protocol";
import { checkpointNumber, toCheckpoint } from "./list";

export const getCheckpointInput = z.object({ runId: id, number: checkpointNumber, abridged: abridgedFlag });

/** The checkpoint that the run went on from: the one saved before, unless it was sent back in between. */
async function previousOf(
  executor: Executor,
  run: RunRecord,
  { number, cause }: CheckpointRecord,
): Promise<number | null> {
  if (cause === "init") return null;
  // Every rewind raises the generation.
  if (run.generation === 0) return number - 1;
  const saving = sql`(select id from ${events} where run_id = ${run.id} and type = 'checkpoint.saved' and (data ->> 'number')::int = ${number})`;
  const [before] = await executor
    .select({ number: sql<number>`coalesce(data ->> 'checkpoint', data ->> 'number')::int` })
    .from(events)
    .where(and(eq(events.runId, run.id), sql`type in ('checkpoint.saved', 'run.rewound')`, lt(events.id, saving)))
    .orderBy(desc(events.id))
    .limit(1);
  return before?.number || null;
}

function isWithheld(state: Json): boolean {
  return ["secret", "erased", "unreadable"].includes(show(state).kind);
}

/** States are compared after masking, so the difference cannot give a secret away. */
export async function getCheckpoint(caller: Caller, input: unknown): Promise<CheckpointDetail> {
  authorise(caller, "read");
  const { runId, number, abridged } = parse(getCheckpointInput, input);
  const { orm } = caller.db;
  const run = await findRun(orm, runId);
  const [checkpoint] = await orm
    .select()
    .from(checkpoints)
    .where(and(eq(checkpoints.runId, runId), eq(checkpoints.number, number)));
  if (!checkpoint) throw new ServiceError("not_found", `The run has no checkpoint ${number}.`);

  const previous = await previousOf(orm, run, checkpoint);
  const names = (previous === null ? [number] : [number, previous]).map(payloadNames.state);
  const shown = await showPayloads(caller, run, names);
  const [state = null, before] = names.map((name) =>
    shown.has(name) ? presented(shown.get(name), false) : withTag("unreadable", null),
  );
  const canCompare = before !== undefined && !isWithheld(before) && !isWithheld(state);
  return {
    ...toCheckpoint(checkpoint),
    state: presented(state, abridged),
    previous,
    difference: canCompare ? abridgeDifference(diff(before, state)) : null,
  };
}
