import { and, between, desc, eq, gte, lt, sql } from "drizzle-orm";
import { readJson } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { checkpoints, events } from "@/db/schema";
import { type CheckpointDetail, type CheckpointView, runPartOperations } from "@/lib/contract/engine/run-parts";
import { payloadNames } from "@/lib/domain/engine/model/payload-names";
import type { CheckpointRecord, RunRecord } from "@/lib/domain/engine/model/records";
import { abridgeDifference } from "@/lib/domain/engine/values/abridge";
import { diff } from "@/lib/domain/engine/values/diff";
import { show, withTag } from "@/lib/domain/engine/values/shown";
import { iso } from "@/lib/domain/shared/time";
import { presented, showPayloads } from "@/lib/services/engine/payloads/show";
import { findRun } from "@/lib/services/engine/queries/runs";
import { firstKeptCheckpoint } from "@/lib/services/engine/trims/boundary";
import { authorise } from "@/lib/services/shared/authorise";
import type { Caller } from "@/lib/services/shared/context";
import { ServiceError } from "@/lib/services/shared/errors";
import { pageOf } from "@/lib/services/shared/paging";
import { parse } from "@/lib/services/shared/parse";
import type { Json, Page } from "@/sdk/src/protocol";

function toCheckpoint({ number, step, cause, version, sizeBytes, gapMs, createdAt }: CheckpointRecord): CheckpointView {
  return { number, step, cause, version, sizeBytes, gapMs, createdAt: iso(createdAt) };
}

export async function listCheckpoints(caller: Caller, input: unknown): Promise<Page<CheckpointView>> {
  authorise(caller, "read");
  const { runId, limit, cursor } = parse(runPartOperations.listCheckpoints.input, input);
  const { checkpointCount } = await findRun(caller.db.orm, runId);
  // Their numbers have no gaps. Naming both ends keeps a planner with old statistics from sorting all of a long run's.
  const newest = Math.min(checkpointCount, cursor ? cursor - 1 : checkpointCount);
  const isKept = gte(checkpoints.number, firstKeptCheckpoint(runId));
  const found = await caller.db.orm
    .select()
    .from(checkpoints)
    .where(and(eq(checkpoints.runId, runId), between(checkpoints.number, newest - limit, newest), isKept))
    .orderBy(desc(checkpoints.number))
    .limit(limit + 1);
  return pageOf(found.map(toCheckpoint), limit, ({ number }) => String(number));
}

/**
 * The checkpoint that this one should be compared with. That is the one saved before it, or the target of a rewind if
 * there was one in between.
 */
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
  const { runId, number, abridged } = parse(runPartOperations.getCheckpoint.input, input);
  const { orm } = caller.db;
  const run = await findRun(orm, runId);
  const firstKept = await readJson(orm, firstKeptCheckpoint(runId));
  if (number < firstKept)
    throw new ServiceError(
      "not_found",
      `Checkpoint ${number} has been trimmed. The oldest that is kept is ${firstKept}.`,
    );
  const [checkpoint] = await orm
    .select()
    .from(checkpoints)
    .where(and(eq(checkpoints.runId, runId), eq(checkpoints.number, number)));
  if (!checkpoint) throw new ServiceError("not_found", `The run has no checkpoint ${number}.`);

  const previous = number === firstKept ? null : await previousOf(orm, run, checkpoint);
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
