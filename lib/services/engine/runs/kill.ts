import { randomUUID } from "node:crypto";
import { count, sql } from "drizzle-orm";
import { uuidArray } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { kills, operations } from "@/db/schema";
import { runOperations } from "@/lib/contract/engine/runs";
import type { RunDraft } from "@/lib/domain/engine/run/draft";
import { kill } from "@/lib/domain/engine/run/finish";
import { waysOfRun } from "@/lib/domain/engine/ways/run-ways";
import { refOf, sourceOf } from "@/lib/domain/shared/actors";
import { unfinished, withDescendants } from "@/lib/services/engine/queries/filters";
import { readSummary } from "@/lib/services/engine/queries/run-summaries";
import { requireRuns } from "@/lib/services/engine/queries/runs";
import { transactCommand, type UnitOfWork } from "@/lib/services/engine/transaction/transact";
import { authorise } from "@/lib/services/shared/authorise";
import type { Caller } from "@/lib/services/shared/context";
import { ServiceError } from "@/lib/services/shared/errors";
import { parse } from "@/lib/services/shared/parse";
import type { ActorRef, Run } from "@/sdk/src/protocol";
import { getRun } from "./read";

async function countAmbiguous({ tx }: UnitOfWork, runIds: string[]): Promise<Map<string, number>> {
  const found = await tx
    .select({ runId: operations.runId, total: count() })
    .from(operations)
    .where(sql`${operations.ambiguous} and ${operations.runId} = any(${uuidArray(runIds)})`)
    .groupBy(operations.runId);
  return new Map(found.map(({ runId, total }) => [runId, total]));
}

/**
 * Kills these runs and their descendants, and counts them. It needs the hold lock exclusively, or a child that is being
 * spawned at this moment would escape.
 */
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
  const input = parse(runOperations.killRun.input, given);
  await transactCommand(caller, "exclusive", { name: "killRun", input }, async (unit) => {
    const { kill: way } = waysOfRun(await readSummary(unit.tx, input.runId));
    if (way.is === "refused") throw new ServiceError("wrong_state", way.why);
    await killFamilies(unit, [input.runId], input.reason, refOf(caller.actor));
  });
  return getRun(caller, { runId: input.runId });
}

/** Runs that have ended meanwhile are passed over. The count includes descendants. */
export async function killRuns(caller: Caller, given: unknown): Promise<{ killed: number }> {
  authorise(caller, "operate");
  const input = parse(runOperations.killRuns.input, given);
  return transactCommand(caller, "exclusive", { name: "killRuns", input }, async (unit) => {
    await requireRuns(unit.tx, input.runIds, "runIds");
    return { killed: await killFamilies(unit, input.runIds, input.reason, refOf(caller.actor)) };
  });
}

/** Writes the row that the History page shows for one command to kill. `drafts` are the runs that it has just ended. */
async function recordKill(tx: Executor, drafts: RunDraft[], reason: string, killedBy: ActorRef): Promise<void> {
  const [first] = drafts;
  if (!first) return;
  const killEvents = drafts.flatMap(({ changes }) => changes.events.filter((event) => event.type === "run.killed"));
  const sumOf = (figure: "workLostMs" | "unknownEffects") =>
    killEvents.reduce((sum, { data }) => sum + data[figure], 0);
  const isDrill = drafts.every(({ run }) => run.isDrill);
  await tx.insert(kills).values({
    id: randomUUID(),
    runIds: killEvents.flatMap(({ runId, data }) => (runId !== null && data.withRunId === null ? runId : [])),
    runs: drafts.length,
    agents: [...new Set(drafts.map(({ run }) => run.agent))].sort(),
    reason,
    source: isDrill ? "drill" : sourceOf(killedBy),
    killedBy,
    holdId: killEvents.find(({ holdId }) => holdId !== null)?.holdId ?? null,
    workLostMs: Math.round(sumOf("workLostMs")),
    unknownEffects: sumOf("unknownEffects"),
    createdAt: first.now,
  });
}
