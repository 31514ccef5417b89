import { sql } from "drizzle-orm";
import { readJson, readTogether } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { pauses, runs } from "@/db/schema";
import type { HoldBrief, Overview } from "@/lib/contract/engine/dashboard";
import { pausedInDoubt, runsInDoubt } from "@/lib/domain/engine/model/doubt";
import type { HoldRecord } from "@/lib/domain/engine/model/records";
import { BANNERS_UNFOLDED, FORGOTTEN_AFTER_MS } from "@/lib/domain/engine/views/dashboard";
import { LONG_QUEUE_WAIT_MS } from "@/lib/domain/engine/views/run";
import { whyNotTheirs } from "@/lib/domain/engine/ways/hold-rights";
import { rolesOf } from "@/lib/domain/shared/actors";
import { iso } from "@/lib/domain/shared/time";
import { viewHold } from "@/lib/services/engine/holds/read";
import { doubtEvidence, underAnyHold } from "@/lib/services/engine/queries/doubt";
import { withIds } from "@/lib/services/engine/queries/filters";
import {
  countOfRuns,
  toAttachedCounts,
  toCounts,
  toRepeatingRuns,
  unfinishedCounts,
} from "@/lib/services/engine/queries/run-counts";
import { readSummaries } from "@/lib/services/engine/queries/run-summaries";
import { readWorld } from "@/lib/services/engine/queries/world";
import { awaitsAcceptance } from "@/lib/services/engine/runs/accept-restore";
import { authorise, callerInEachProject } from "@/lib/services/shared/authorise";
import type { Caller } from "@/lib/services/shared/context";
import type { Hold } from "@/sdk/src/protocol";

const HOLDS_SHOWN = 3;
const ATTENTION_SHOWN = 8;

const newestFirst = (a: HoldRecord, b: HoldRecord): number => b.createdAt - a.createdAt;

async function readAgentsOfRuns(executor: Executor, holds: HoldRecord[]): Promise<Overview["agentsOfRuns"]> {
  const ids = holds.flatMap(({ scope }) => ("runIds" in scope && scope.runIds.length === 1 ? scope.runIds : []));
  if (ids.length === 0) return {};
  const found = await executor.select({ id: runs.id, agent: runs.agent }).from(runs).where(withIds(ids));
  return Object.fromEntries(found.map(({ id, agent }) => [id, agent]));
}

function widthOf({ scope }: HoldRecord): number {
  if ("allProjects" in scope) return 3;
  return "all" in scope ? 2 : "runIds" in scope ? 0 : 1;
}

export async function getViewer(caller: Caller): Promise<Overview["viewer"]> {
  const { actor, project } = caller;
  const projects = (await callerInEachProject(caller)).map((each) => each.project);
  return { id: actor.id, role: actor.role, roles: rolesOf(actor), project, projects };
}

export async function getOverview(caller: Caller): Promise<Overview> {
  authorise(caller, "read");
  return { viewer: await getViewer(caller), ...(await readOverview(caller, HOLDS_SHOWN)) };
}

export async function readOverview(caller: Caller, holdsShown: number): Promise<Omit<Overview, "viewer">> {
  const { orm } = caller.db;
  const world = await readWorld(orm);
  const isOverdue = sql`(${runs.status} = 'pausing' and exists (
    select from ${pauses}
    where ${pauses.id} = ${runs.pauseId} and ${pauses.stoppedAt} is null and ${pauses.overdueAt} is not null))`;
  // No index finds these among the running, so a fleet that has no attached agent is spared the search.
  const hasWaitingRepeat = world.agents.some(({ attached }) => attached)
    ? sql`(${runs.status} = 'running' and ${runs.heldEffects} > 0 and (${runs.session} ->> 'waitingRepeats')::int > 0)`
    : sql`false`;
  const isStuck = sql`(
    ${runs.status} = 'blocked' or ${hasWaitingRepeat} or ${runs.readyAt} < ${iso(world.now - LONG_QUEUE_WAIT_MS)}::timestamptz or ${isOverdue})`;
  const { statusCounts, stuck, evidence, restoredRuns } = await readTogether(orm, {
    statusCounts: unfinishedCounts(world),
    stuck: countOfRuns(isStuck),
    evidence: doubtEvidence(world, sql`${underAnyHold(world)} and ${isStuck} is not true`),
    restoredRuns: countOfRuns(awaitsAcceptance),
  });
  const inDoubtIds = runsInDoubt(evidence, world.holds).map(({ id }) => id);
  const troubled = stuck + inDoubtIds.length;
  const needsAttention = sql`(${isStuck} or ${withIds(inDoubtIds.slice(0, ATTENTION_SHOWN))})`;
  const worstFirst = [sql`${runs.status} = 'pausing' desc`, sql`${runs.status} = 'blocked' desc`, sql`${runs.id}`];
  const troubledRuns = troubled
    ? await readSummaries(orm, world, { where: needsAttention, orderBy: worstFirst, limit: ATTENTION_SHOWN })
    : [];
  const endless = world.holds.filter((hold) => hold.endsAt === null && hold.runsPerSecond === null);
  const tripped = endless.filter(({ source }) => source === "rule").toSorted(newestFirst);
  const forgotten = endless.filter((hold) => hold.source !== "rule" && world.now - hold.createdAt > FORGOTTEN_AFTER_MS);
  const overdueHoldIds =
    stuck > 0 && world.holds.length > 1
      ? await readJson(
          orm,
          sql<string[]>`to_json(array(select distinct unnest(hold_ids) from ${runs} where ${isOverdue}))`,
        )
      : [];
  const urgencyOf = ({ id }: HoldRecord) => Number(overdueHoldIds.includes(id));
  const placedByRule = ({ source }: HoldRecord) => Number(source === "rule");
  const inOrderShown = world.holds.toSorted(
    (a, b) =>
      urgencyOf(b) - urgencyOf(a) || widthOf(b) - widthOf(a) || placedByRule(b) - placedByRule(a) || newestFirst(a, b),
  );
  const holds: Hold[] = [];
  for (const hold of inOrderShown.slice(0, holdsShown)) holds.push(await viewHold(caller, world, hold));
  const disk = caller.db.readDisk();
  return {
    now: world.now,
    counts: toCounts(statusCounts),
    attachedRuns: toAttachedCounts(statusCounts),
    pausedInDoubt: pausedInDoubt(evidence, world.holds).length,
    holds,
    repeatingRuns: toRepeatingRuns(statusCounts),
    restoredRuns,
    disk: disk && disk.state !== "ok" ? { state: disk.state, freeBytes: disk.freeBytes } : null,
    standingHolds: world.holds.length,
    agentsOfRuns: await readAgentsOfRuns(orm, [
      ...inOrderShown.slice(0, holdsShown),
      ...world.holds.toSorted(newestFirst).slice(0, BANNERS_UNFOLDED),
      ...tripped.slice(0, ATTENTION_SHOWN),
      ...forgotten.slice(0, ATTENTION_SHOWN),
    ]),
    whyNotTheirs: Object.fromEntries(
      world.holds.map((hold) => [hold.id, whyNotTheirs(caller.actor, hold)]).filter(([, why]) => why),
    ),
    attention: {
      runs: troubledRuns,
      tripped: tripped.slice(0, ATTENTION_SHOWN).map(briefOf),
      forgotten: forgotten.slice(0, ATTENTION_SHOWN).map(briefOf),
      total: troubled + tripped.length + forgotten.length,
    },
  };
}

export function briefOf({ id, scope, reason, source, locked, placedBy, createdAt }: HoldRecord): HoldBrief {
  return { id, scope, reason, source, locked, placedBy, createdAt: iso(createdAt) };
}
