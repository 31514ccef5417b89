import { count, sql } from "drizzle-orm";
import { z } from "zod";
import { uuidArray } from "@/db/bulk";
import { operations } from "@/db/schema";
import { refOf } from "@/lib/domain/access";
import { kill } from "@/lib/domain/run/finish";
import { authorise } from "@/lib/services/authorise";
import type { Caller } from "@/lib/services/context";
import { transactCommand, type UnitOfWork } from "@/lib/services/engine/transact";
import { ServiceError } from "@/lib/services/errors";
import { id, ids, mendedReason } from "@/lib/services/fields";
import { recordKill } from "@/lib/services/history/record-kill";
import { parse } from "@/lib/services/parse";
import type { ActorRef, Run } from "@/sdk/src/protocol";
import { unfinished, withDescendants } from "./filters";
import { findRun, requireRuns } from "./find";
import { getRun } from "./get";

const reason = mendedReason.min(1, "must say why");

export const killRunInput = z.strictObject({ runId: id, reason });
export const killRunsInput = z.strictObject({ runIds: ids, reason });

async function countAmbiguous({ tx }: UnitOfWork, runIds: string[]): Promise<Map<string, number>> {
  const found = await tx
    .select({ runId: operations.runId, total: count() })
    .from(operations)
    .where(sql`${operations.ambiguous} and ${operations.runId} = any(${uuidArray(runIds)})`)
    .groupBy(operations.runId);
  return new Map(found.map(({ runId, total }) => [runId, total]));
}

/** Needs the gate exclusively, or a child being spawned at this moment would escape. */
export async function killFamilies(unit: UnitOfWork, runIds: string[], why: string, actor: ActorRef): Promise<number> {
  const drafts = await unit.lockRuns(sql`${unfinished} and ${withDescendants(runIds)}`);
  const ambiguous = await countAmbiguous(
    unit,
    drafts.map(({ run }) => run.id),
  );
  for (const draft of drafts) {
    const withRunId = runIds.includes(draft.run.id)
      ? undefined
      : draft.run.ancestorIds.find((ancestor) => runIds.includes(ancestor));
    kill(draft, { reason: why, actor, withRunId: withRunId ?? null }, ambiguous.get(draft.run.id));
  }
  await recordKill(unit.tx, drafts, why, actor);
  return drafts.length;
}

export async function killRun(caller: Caller, given: unknown): Promise<Run> {
  authorise(caller, "operate");
  const input = parse(killRunInput, given);
  await transactCommand(caller, "exclusive", { name: "killRun", input }, async (unit) => {
    const run = await findRun(unit.tx, input.runId);
    if (run.finishedAt !== null)
      throw new ServiceError("wrong_state", `The run has already ended: it is ${run.status}.`);
    await killFamilies(unit, [run.id], input.reason, refOf(caller.actor));
  });
  return getRun(caller, { runId: input.runId });
}

/** Runs that have ended meanwhile are passed over. The count includes descendants. */
export async function killRuns(caller: Caller, given: unknown): Promise<{ killed: number }> {
  authorise(caller, "operate");
  const input = parse(killRunsInput, given);
  return transactCommand(caller, "exclusive", { name: "killRuns", input }, async (unit) => {
    await requireRuns(unit.tx, input.runIds, "runIds");
    return { killed: await killFamilies(unit, input.runIds, input.reason, refOf(caller.actor)) };
  });
}
