import { and, eq, isNull, type SQL, sql } from "drizzle-orm";
import { readJson } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { holdMembers, runs } from "@/db/schema";
import { type RunFilters, runOperations } from "@/lib/contract/engine/runs";
import { runsInDoubt } from "@/lib/domain/engine/model/doubt";
import { payloadNames } from "@/lib/domain/engine/model/payload-names";
import type { World } from "@/lib/domain/engine/model/records";
import { showPayloads } from "@/lib/services/engine/payloads/show";
import { doubtEvidence, doubtEvidenceOfAnyRun } from "@/lib/services/engine/queries/doubt";
import { descendantsOf, heldBy, isAttached, shownAs, vouchedFor, withIds } from "@/lib/services/engine/queries/filters";
import { authoriseOrOwn, requireOwn } from "@/lib/services/engine/queries/own-runs";
import { readRanked, WEIGHT_CURSOR } from "@/lib/services/engine/queries/run-ranking";
import {
  isRepeating,
  mentioning,
  usingTool,
  withAnyValues,
  withLabelPair,
} from "@/lib/services/engine/queries/run-search";
import { readSummaries, readSummary } from "@/lib/services/engine/queries/run-summaries";
import { readWorld } from "@/lib/services/engine/queries/world";
import type { Caller } from "@/lib/services/shared/context";
import { ServiceError } from "@/lib/services/shared/errors";
import { beyond, pageOf, timeCursorOf } from "@/lib/services/shared/paging";
import { parse } from "@/lib/services/shared/parse";
import { isFinished, type Page, type Run, type RunSummary } from "@/sdk/src/protocol";
import { blockersWithDetails } from "./mismatch";

export async function getRun(caller: Caller, input: unknown): Promise<Run> {
  const own = authoriseOrOwn(caller, "read");
  const { runId } = parse(runOperations.getRun.input, input);
  await requireOwn(caller, own, runId);
  const run = await readSummary(caller.db.orm, runId);
  const isCompleted = run.status === "completed";
  const shown = await showPayloads(
    caller,
    run,
    isCompleted ? [payloadNames.input, payloadNames.result] : [payloadNames.input],
  );
  return {
    ...run,
    blockers: await blockersWithDetails(caller, run),
    input: shown.get(payloadNames.input),
    result: isCompleted ? shown.get(payloadNames.result) : null,
  };
}

/** Every run that the hold covers or has covered. */
function touchedBy(holdId: string, world: World): SQL {
  const isMember = sql`${runs.id} in (select run_id from ${holdMembers} where hold_id = ${holdId})`;
  if (world.releasingHoldIds.includes(holdId)) return sql`(${isMember} or ${vouchedFor(holdId)})`;
  const unsynced = world.holds.find((hold) => hold.id === holdId && !hold.synced);
  return unsynced ? sql`(${isMember} or ${heldBy(unsynced)})` : isMember;
}

export function matchingRuns(filters: RunFilters, world: World): SQL | undefined {
  const { status, agent, kind, label = [], anyLabel = [], q, ids, parentId, holdId, tool, repeating } = filters;
  return and(
    status ? shownAs(world, status) : undefined,
    agent ? eq(runs.agent, agent) : undefined,
    kind && sql`(${isAttached}) = ${kind === "attached"}`,
    ...label.map(withLabelPair),
    withAnyValues(anyLabel),
    q ? mentioning(q) : undefined,
    ids ? withIds(ids) : undefined,
    parentId ? and(descendantsOf([parentId]), eq(runs.parentId, parentId)) : undefined,
    holdId ? touchedBy(holdId, world) : undefined,
    tool ? usingTool(tool) : undefined,
    repeating && isRepeating(world),
  );
}

function asksForUnfinished({ status }: RunFilters): boolean {
  return status?.every((each) => !isFinished(each)) ?? false;
}

async function thoseInDoubt(executor: Executor, world: World, filters: RunFilters): Promise<SQL> {
  const evidenceOf = asksForUnfinished(filters) ? doubtEvidence : doubtEvidenceOfAnyRun;
  const evidence = await readJson(executor, evidenceOf(world, matchingRuns(filters, world) ?? sql`true`));
  const hold = world.holds.find(({ id }) => id === filters.holdId);
  return withIds(runsInDoubt(evidence, hold ? [hold] : world.holds).map(({ id }) => id));
}

export async function listRuns(caller: Caller, input: unknown): Promise<Page<RunSummary>> {
  const own = authoriseOrOwn(caller, "read");
  const { sort, limit, cursor, inDoubt, topLevel, ...filters } = parse(runOperations.listRuns.input, input);
  const { orm } = caller.db;
  const world = await readWorld(orm);
  const where = and(
    own,
    matchingRuns(filters, world),
    topLevel && isNull(runs.parentId),
    inDoubt && (await thoseInDoubt(orm, world, filters)),
  );
  const { holdId } = filters;
  if (sort !== "newest")
    return readRanked(orm, world, { sort, where, isOfUnfinished: asksForUnfinished(filters), cursor, limit, holdId });
  if (cursor?.startsWith(WEIGHT_CURSOR))
    throw new ServiceError("invalid_input", "cursor: is of a list with another sort");
  const found = await readSummaries(orm, world, {
    where: and(where, beyond(cursor, runs, "<")),
    limit: limit + 1,
    holdId,
  });
  return pageOf(found, limit, timeCursorOf);
}
