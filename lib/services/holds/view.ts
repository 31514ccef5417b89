import { sql } from "drizzle-orm";
import { epochMs, type JsonSql, jsonRows, noRows, readTogether } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { runs } from "@/db/schema";
import { budgetOf, totalOf } from "@/lib/domain/budget";
import type { HoldRecord } from "@/lib/domain/records";
import { iso } from "@/lib/domain/views/time";
import type { World } from "@/lib/domain/world";
import { notYetReachedBy } from "@/lib/services/runs/filters";
import type { Budget, Hold, HoldCounts } from "@/sdk/src/protocol";
import { withMembers } from "./members";

interface Group {
  standing: Exclude<keyof HoldCounts, "total">;
  count: number;
  /** These describe the pauses that the runs were in, or began, when the hold reached them. */
  budget?: Budget | null;
  stillOpen?: boolean;
  lastStoppedAt?: number | null;
  anyOverdue?: boolean;
  unconfirmed?: number;
  leaking?: number;
}

/** Whatever has not stopped counts as pausing: a run that is advancing, or that the hold has yet to reach. */
const stoppedOrPausing = sql`case when status in ('paused', 'blocked') then status else 'pausing' end`;

const memberGroups = jsonRows<Group>(sql`
  select
    case when not is_marked then 'released' when is_unfinished then ${stoppedOrPausing} else 'finished' end as standing,
    budget,
    count(*),
    bool_or(pause_id is not null and stopped_at is null) as "stillOpen",
    ${epochMs(sql`max(stopped_at) filter (where predates_hold)`)} as "lastStoppedAt",
    bool_or(stopped_at is null and overdue_at is not null) as "anyOverdue",
    count(*) filter (where outcome = 'worker_lost') as unconfirmed,
    count(*) filter (where leaks > 0) as leaking
  from member group by 1, 2`);

type Groups = Record<"members" | "unreached", Group[]>;

/** Read them `withMembers`. */
export function groupQueries(hold: HoldRecord): Record<keyof Groups, JsonSql<Group[]>> {
  const isSpreading = !hold.synced && hold.releasedAt === null;
  return {
    members: memberGroups,
    unreached: isSpreading
      ? jsonRows(
          sql`select ${stoppedOrPausing} as standing, count(*) from ${runs} where ${notYetReachedBy(hold)} group by 1`,
        )
      : noRows(),
  };
}

export async function viewHold(executor: Executor, world: World, hold: HoldRecord): Promise<Hold> {
  return toHold(world, hold, await readTogether(executor, groupQueries(hold), withMembers(hold)));
}

export function toHold(world: World, hold: HoldRecord, { members, unreached }: Groups): Hold {
  const counts = { pausing: 0, paused: 0, blocked: 0, finished: 0, released: 0 };
  for (const { standing, count } of [...members, ...unreached]) counts[standing] += count;
  const budgets = members.flatMap(({ budget }) => budget ?? []).toSorted((a, b) => totalOf(b) - totalOf(a));
  const hasStopped = unreached.length === 0 && !members.some(({ stillOpen }) => stillOpen);
  const stoppedAt = Math.max(hold.createdAt, ...members.map(({ lastStoppedAt }) => lastStoppedAt ?? 0));
  const held = members.filter(({ standing }) => standing !== "released" && standing !== "finished");
  const heldThatAre = (doubt: "unconfirmed" | "leaking") => held.reduce((sum, group) => sum + (group[doubt] ?? 0), 0);
  return {
    id: hold.id,
    scope: hold.scope,
    reason: hold.reason,
    source: hold.source,
    placedBy: hold.placedBy,
    createdAt: iso(hold.createdAt),
    endsAt: iso(hold.endsAt),
    runsPerSecond: hold.runsPerSecond,
    releasedAt: iso(hold.releasedAt),
    releasedBy: hold.releasedBy,
    counts: { total: counts.pausing + counts.paused + counts.blocked, ...counts },
    budget: budgets[0] ?? budgetOf(world.targetMs),
    stoppedAt: hasStopped ? iso(stoppedAt) : null,
    overdue: members.some(({ anyOverdue }) => anyOverdue === true),
    unconfirmed: heldThatAre("unconfirmed"),
    leaking: heldThatAre("leaking"),
  };
}
