import { and, desc, isNotNull, isNull, sql } from "drizzle-orm";
import { databaseNow, epochMs, type JsonSql, jsonRows, noRows, readJson, readTogether, rowsOf } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { holds, operations, runs } from "@/db/schema";
import { holdOperations } from "@/lib/contract/engine/holds";
import type { DoubtEvidence } from "@/lib/domain/engine/model/doubt";
import type { HoldRecord, Vouch, World } from "@/lib/domain/engine/model/records";
import { type HoldFacts, type MemberGroup, toHold } from "@/lib/domain/engine/views/hold";
import { combineParts, type HoldInProject } from "@/lib/domain/engine/views/hold-parts";
import { doubtEvidence, hasAnyFact } from "@/lib/services/engine/queries/doubt";
import {
  coveredBy,
  effectsNamed,
  isAttached,
  isVouched,
  markedBy,
  notYetReachedBy,
  unfinished,
  vouchedFor,
} from "@/lib/services/engine/queries/filters";
import { findHold, withMembers } from "@/lib/services/engine/queries/holds";
import { slowestPauses } from "@/lib/services/engine/queries/slowest-pauses";
import { readWorld } from "@/lib/services/engine/queries/world";
import { authorise, callerInEachProject } from "@/lib/services/shared/authorise";
import type { Caller } from "@/lib/services/shared/context";
import { isServiceError } from "@/lib/services/shared/errors";
import { beyond, pageOf, timeCursorOf } from "@/lib/services/shared/paging";
import { parse } from "@/lib/services/shared/parse";
import type { Hold, Page } from "@/sdk/src/protocol";
import { standsOnAllProjects } from "./parts";

/**
 * Any run that has not stopped counts as pausing. That includes a run that an operator is advancing, and one whose row
 * the hold has not marked yet.
 */
const stoppedOrPausing = sql`case when status in ('paused', 'blocked') then status else 'pausing' end`;

/** A run that comes to a held effect later has none of it in flight, so its pause does not take back the hold's stop. */
const delaysStop = ({ scope }: HoldRecord) => ("effect" in scope ? sql`predates_hold` : sql`true`);

const memberGroups = (hold: HoldRecord) =>
  jsonRows<MemberGroup>(sql`
  select
    case when not is_marked then 'released' when is_unfinished then ${stoppedOrPausing} else 'finished' end as standing,
    budget,
    count(*),
    count(*) filter (where is_attached) as attached,
    count(*) filter (where called_off) as "calledOff",
    bool_or(pause_id is not null and stopped_at is null and ${delaysStop(hold)}) as "stillOpen",
    ${epochMs(sql`max(stopped_at) filter (where predates_hold)`)} as "lastStoppedAt"
  from member group by 1, 2`);

/** The runs that the hold covers and whose rows do not say so yet. After its release, only vouched runs can be such. */
export function unreachedRuns(hold: HoldRecord): JsonSql<HoldFacts["unreached"]> {
  if (hold.synced) return noRows();
  const stands = hold.releasedAt === null;
  const standing = stands ? sql`case when ${isVouched} then 'paused' else ${stoppedOrPausing} end` : sql`'released'`;
  const timeOf = (field: keyof Vouch) => sql.raw(`(vouch -> '${field}')::bigint`);
  return jsonRows(sql`
    select ${standing} as standing, agent, case when ${isVouched} then ${timeOf("stoppedAt")} end as "stoppedAt",
      count(*), count(*) filter (where ${isAttached}) as attached, min(id::text collate "C") as "runId",
      max(${timeOf("heardAt")}) as "heardAt", max(${timeOf("heardAt")} + ${timeOf("drainMs")}) as "drainedAt"
    from ${runs} where ${stands ? notYetReachedBy(hold) : sql`${unfinished} and ${vouchedFor(hold.id)}`} group by 1, 2, 3`);
}

function attemptsInFlight(hold: HoldRecord): JsonSql<number> {
  if (!("effect" in hold.scope) || hold.releasedAt !== null) return sql`0`;
  return sql`(select count(*) from ${operations} where status = 'in_flight' and ${effectsNamed(hold.scope.effect)}
    and exists (select from ${runs} where ${runs.id} = ${operations.runId} and ${coveredBy(hold)}))`;
}

type Queries<Facts> = { [Name in keyof Facts]: JsonSql<Facts[Name]> };

function countingQueries(hold: HoldRecord): Queries<Omit<HoldFacts, "evidence">> {
  return {
    now: epochMs(sql`statement_timestamp()`),
    members: memberGroups(hold),
    attemptsInFlight: attemptsInFlight(hold),
    unreached: unreachedRuns(hold),
    slowest: slowestPauses(hold),
  };
}

function evidenceQuery(world: World, hold: HoldRecord): JsonSql<DoubtEvidence> {
  if (hold.releasedAt !== null) return sql`json_build_object('facts', ${noRows()}, 'candidates', ${noRows()})`;
  return doubtEvidence(world, hold.synced ? markedBy(hold.id) : sql`(${markedBy(hold.id)} or ${coveredBy(hold)})`);
}

/**
 * The queries behind a hold's figures. Send them in one statement, after `withMembers`, so that the counts and the
 * doubts describe the same moment.
 */
export function holdQueries(world: World, hold: HoldRecord): Queries<HoldFacts> {
  return { ...countingQueries(hold), evidence: evidenceQuery(world, hold) };
}

/**
 * Reads the queries together with the evidence of doubt under the hold. Planning the search for that takes longer than
 * all the rest, so it is left out if the same statement shows that nothing is in doubt anywhere.
 */
export async function readWithEvidence<Facts extends object>(
  executor: Executor,
  { world, hold }: { world: World; hold: HoldRecord },
  queries: Queries<Facts>,
): Promise<Facts & Pick<HoldFacts, "evidence">> {
  const read = <More extends object>(more: Queries<More>) =>
    readTogether(executor, { ...queries, ...more } as Queries<Facts & More>, withMembers(hold));
  if (hold.releasedAt === null && !(await readJson(executor, hasAnyFact))) {
    const found = await read<{ hasAnyFact: boolean }>({ hasAnyFact });
    if (!found.hasAnyFact) return { ...found, evidence: { facts: [], candidates: [] } };
  }
  return read<Pick<HoldFacts, "evidence">>({ evidence: evidenceQuery(world, hold) });
}

async function viewPart(executor: Executor, world: World, hold: HoldRecord): Promise<Hold> {
  return toHold(world, hold, await readWithEvidence(executor, { world, hold }, countingQueries(hold)));
}

/** The hold's figures for one project alone. Pass it through `withOtherParts` before anyone sees it. */
export async function readPart(executor: Executor, holdId: string): Promise<Hold> {
  const { world, hold } = await readWithWorld(executor, holdId);
  return viewPart(executor, world, hold);
}

/** A hold on all projects must not read as stopped because one part has, so it counts every part that the caller may see. */
export async function withOtherParts(
  caller: Caller,
  own: Hold,
  readOther = (executor: Executor): Promise<Hold> => readPart(executor, own.id),
): Promise<Hold> {
  if (!("allProjects" in own.scope)) return own;
  const parts: HoldInProject[] = [];
  for (const { project, db } of await callerInEachProject(caller)) {
    // One transaction waits for a connection once, where each statement by itself would wait again.
    const hold = project === caller.project ? own : await db.transaction(readOther).catch(unlessMissing);
    if (hold) parts.push({ project, hold });
  }
  return combineParts(own, parts, await readJson(caller.db.orm, databaseNow));
}

/** A project has no part of a hold that was released before it was created, or whose part retention has deleted. */
function unlessMissing(error: unknown): undefined {
  if (!isServiceError(error) || error.code !== "not_found") throw error;
}

export async function viewHold(caller: Caller, world: World, hold: HoldRecord): Promise<Hold> {
  return withOtherParts(caller, await viewPart(caller.db.orm, world, hold));
}

const MOST_ON_ALL_PROJECTS = 5;

/** The newest holds on all projects that stand in any project that the caller may see. */
export async function viewStandingEverywhere(caller: Caller): Promise<Hold[]> {
  const found = new Map<string, Hold>();
  for (const each of await callerInEachProject(caller)) {
    const standing = rowsOf(
      holds,
      sql`where ${standsOnAllProjects} order by created_at desc limit ${MOST_ON_ALL_PROJECTS}`,
    );
    for (const { id } of await readJson(each.db.orm, standing))
      if (!found.has(id)) found.set(id, await getHold(each, { holdId: id }));
  }
  return [...found.values()];
}

/** Of the other holds, only those that are still syncing bear on this one's figures, so the world has only those. */
export async function readWithWorld(executor: Executor, holdId: string): Promise<{ world: World; hold: HoldRecord }> {
  const world = await readWorld(
    executor,
    sql`id = any(array(select id from ${holds} where not synced) || ${holdId}::uuid)`,
  );
  return { world, hold: world.holds.find(({ id }) => id === holdId) ?? (await findHold(executor, holdId)) };
}

export async function getHold(caller: Caller, input: unknown): Promise<Hold> {
  authorise(caller, "read");
  const { holdId } = parse(holdOperations.getHold.input, input);
  return withOtherParts(caller, await readPart(caller.db.orm, holdId));
}

export async function listHolds(caller: Caller, input: unknown): Promise<Page<Hold>> {
  authorise(caller, "read");
  const { standing, limit, cursor } = parse(holdOperations.listHolds.input, input);
  const { orm } = caller.db;
  const world = await readWorld(orm);
  const byStanding = standing && (standing === "true" ? isNull(holds.releasedAt) : isNotNull(holds.releasedAt));
  const found = await orm
    .select()
    .from(holds)
    .where(and(byStanding, beyond(cursor, holds, "<")))
    .orderBy(desc(holds.createdAt), desc(holds.id))
    .limit(limit + 1);
  const page = pageOf(found, limit, timeCursorOf);
  const items: Hold[] = [];
  // One at a time, so that a long list cannot take every connection from a Pause.
  for (const hold of page.items) items.push(await viewHold(caller, world, hold));
  return { items, nextCursor: page.nextCursor };
}
