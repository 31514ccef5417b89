import { randomUUID } from "node:crypto";
import { count, eq, isNotNull, type SQL, sql } from "drizzle-orm";
import { uuidArray } from "@/db/bulk";
import { kills, operations } from "@/db/schema";
import { runOperations } from "@/lib/contract/engine/runs";
import { kill } from "@/lib/domain/engine/run/finish";
import { waysOfRun } from "@/lib/domain/engine/ways/run-ways";
import { refOf, sourceOf } from "@/lib/domain/shared/actors";
import { unfinished, withDescendants, withIds } from "@/lib/services/engine/queries/filters";
import { readSummary } from "@/lib/services/engine/queries/run-summaries";
import { requireRuns } from "@/lib/services/engine/queries/runs";
import { listRunIds, listSlices, SLICE_RUNS, untilNoneIsLeft } from "@/lib/services/engine/transaction/slices";
import { transact, transactCommand, type UnitOfWork } from "@/lib/services/engine/transaction/transact";
import { authorise } from "@/lib/services/shared/authorise";
import type { Caller, Services } from "@/lib/services/shared/context";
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

type Order = Pick<typeof kills.$inferSelect, "reason" | "killedBy"> & { runIds: string[] };

function unfinishedFamilies(runIds: string[]): SQL {
  return sql`${unfinished} and ${withDescendants(runIds)}`;
}

/** Kills those of the slice's runs that are unfinished, and gives what that adds to the kill's row. */
async function killSlice(unit: UnitOfWork, slice: string[], { runIds, reason, killedBy }: Order) {
  const drafts = await unit.lockRuns(sql`${unfinished} and ${withIds(slice)}`);
  const ambiguous = await countAmbiguous(unit, slice);
  for (const draft of drafts) {
    const withRunId = runIds.includes(draft.run.id)
      ? undefined
      : draft.run.ancestorIds.find((ancestor) => runIds.includes(ancestor));
    kill(draft, { reason, actor: killedBy, withRunId: withRunId ?? null }, ambiguous.get(draft.run.id));
  }
  const killEvents = drafts.flatMap(({ changes }) => changes.events.filter((event) => event.type === "run.killed"));
  const sumOf = (figure: "workLostMs" | "unknownEffects") =>
    killEvents.reduce((sum, { data }) => sum + data[figure], 0);
  const totals = {
    runIds: killEvents.flatMap(({ runId, data }) => (runId !== null && data.withRunId === null ? runId : [])),
    runs: drafts.length,
    attachedRuns: drafts.filter(({ run }) => run.session).length,
    agents: [...new Set(drafts.map(({ run }) => run.agent))].sort(),
    holdId: killEvents.find(({ holdId }) => holdId !== null)?.holdId ?? null,
    workLostMs: Math.round(sumOf("workLostMs")),
    unknownEffects: sumOf("unknownEffects"),
  };
  return { drafts, totals };
}

/** `killId` is set if the kill may have more runs than its first slice, which `killed` counts. */
type Begun = { killed: number; killId?: string };

/**
 * Kills these runs and their descendants, as far as one slice goes, and writes the row that the History page shows.
 * `finishKills` or `finishKill` does the rest.
 */
export async function killFamilies(
  unit: UnitOfWork,
  runIds: string[],
  reason: string,
  killedBy: ActorRef,
): Promise<Begun> {
  const found = await listRunIds(unit.tx, unfinishedFamilies(runIds), SLICE_RUNS + 1);
  const { drafts, totals } = await killSlice(unit, found.slice(0, SLICE_RUNS), { runIds, reason, killedBy });
  const [first] = drafts;
  if (!first) return { killed: 0 };
  const id = randomUUID();
  // A parent may have spawned another child while this waited for its row.
  const hasMore = found.length > SLICE_RUNS || drafts.some(({ run }) => run.hasChildren);
  const source = drafts.every(({ run }) => run.isDrill) ? "drill" : sourceOf(killedBy);
  await unit.tx.insert(kills).values({
    ...totals,
    id,
    reason,
    source,
    killedBy,
    createdAt: first.now,
    unfinishedRunIds: hasMore ? runIds : null,
  });
  return { killed: drafts.length, ...(hasMore && { killId: id }) };
}

/** Parents are killed before their children, so none can spawn again, or go on from a child's death. */
async function killRest(
  services: Services,
  { id, unfinishedRunIds: runIds, reason, killedBy }: typeof kills.$inferSelect,
): Promise<void> {
  if (runIds === null) return;
  const listLeft = () => listSlices(services.db, unfinishedFamilies(runIds));
  await untilNoneIsLeft(listLeft, (slice) =>
    transact(services, "none", async (unit) => {
      const [before] = await unit.tx.select().from(kills).where(eq(kills.id, id)).for("update");
      const { totals } = await killSlice(unit, slice, { runIds, reason, killedBy });
      if (!before) return;
      await unit.tx
        .update(kills)
        .set({
          runIds: [...before.runIds, ...totals.runIds],
          runs: before.runs + totals.runs,
          attachedRuns: before.attachedRuns + totals.attachedRuns,
          agents: [...new Set([...before.agents, ...totals.agents])].sort(),
          holdId: before.holdId ?? totals.holdId,
          workLostMs: before.workLostMs + totals.workLostMs,
          unknownEffects: before.unknownEffects + totals.unknownEffects,
        })
        .where(eq(kills.id, id));
    }),
  );
  await services.db.orm.update(kills).set({ unfinishedRunIds: null }).where(eq(kills.id, id));
}

/** Finishes the kills that a server stopped in the middle of, or that a drill began. */
export async function finishKills(services: Services): Promise<void> {
  for (const row of await services.db.orm.select().from(kills).where(isNotNull(kills.unfinishedRunIds)))
    await killRest(services, row);
}

/** Gives how many runs the whole kill has ended. */
async function finishKill(services: Services, { killed, killId }: Begun): Promise<number> {
  if (!killId) return killed;
  const read = async () => (await services.db.orm.select().from(kills).where(eq(kills.id, killId)))[0];
  const row = await read();
  if (row) await killRest(services, row);
  return (await read())?.runs ?? killed;
}

export async function killRun(caller: Caller, given: unknown): Promise<Run> {
  authorise(caller, "operate");
  const input = parse(runOperations.killRun.input, given);
  const begun = await transactCommand(caller, "none", { name: "killRun", input }, async (unit) => {
    const { kill: way } = waysOfRun(await readSummary(unit.tx, input.runId));
    if (way.is === "refused") throw new ServiceError("wrong_state", way.why);
    return killFamilies(unit, [input.runId], input.reason, refOf(caller.actor));
  });
  // The receipt of a kill that version 0.1.0 carried out is empty.
  if (begun) await finishKill(caller, begun);
  return getRun(caller, { runId: input.runId });
}

/** Runs that have ended meanwhile are passed over. The count includes descendants. */
export async function killRuns(caller: Caller, given: unknown): Promise<{ killed: number }> {
  authorise(caller, "operate");
  const input = parse(runOperations.killRuns.input, given);
  const begun = await transactCommand(caller, "none", { name: "killRuns", input }, async (unit) => {
    await requireRuns(unit.tx, input.runIds, "runIds");
    return killFamilies(unit, input.runIds, input.reason, refOf(caller.actor));
  });
  return { killed: await finishKill(caller, begun) };
}
