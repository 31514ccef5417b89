import { type SQL, sql } from "drizzle-orm";
import { epochMs, jsonRows, noRows, readTogether } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { holdMembers, pauses, runs } from "@/db/schema";
import { budgetOf, totalOf } from "@/lib/domain/budget";
import type { HoldRecord } from "@/lib/domain/records";
import { iso } from "@/lib/domain/views/time";
import type { World } from "@/lib/domain/world";
import { markedBy, notYetReachedBy, unfinished } from "@/lib/services/runs/filters";
import type { Budget, Hold, HoldCounts } from "@/sdk/src/protocol";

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
const stoppedOrPausing = sql`case when ${runs.status} in ('paused', 'blocked') then ${runs.status} else 'pausing' end`;

function memberGroups(hold: HoldRecord): SQL<Group[]> {
  return jsonRows(sql`
    select
      case when not ${markedBy(hold.id)} then 'released' when ${unfinished} then ${stoppedOrPausing} else 'finished' end as standing,
      ${pauses.budget},
      count(*),
      bool_or(${pauses.id} is not null and ${pauses.stoppedAt} is null) as "stillOpen",
      ${epochMs(sql`max(${pauses.stoppedAt}) filter (where ${runs.createdAt} <= ${iso(hold.createdAt)}::timestamptz)`)} as "lastStoppedAt",
      bool_or(${pauses.stoppedAt} is null and ${pauses.overdueAt} is not null) as "anyOverdue",
      count(*) filter (where ${pauses.outcome} = 'worker_lost') as unconfirmed,
      count(*) filter (where ${runs.leaks} > 0) as leaking
    from ${holdMembers}
      join ${runs} on ${runs.id} = ${holdMembers.runId}
      left join ${pauses} on ${pauses.id} = ${holdMembers.pauseId}
    where ${holdMembers.holdId} = ${hold.id}
    group by 1, 2`);
}

export async function viewHold(executor: Executor, world: World, hold: HoldRecord): Promise<Hold> {
  const isSpreading = !hold.synced && hold.releasedAt === null;
  const { members, unreached } = await readTogether(executor, {
    members: memberGroups(hold),
    unreached: isSpreading
      ? jsonRows<Group>(
          sql`select ${stoppedOrPausing} as standing, count(*) from ${runs} where ${notYetReachedBy(hold)} group by 1`,
        )
      : noRows<Group>(),
  });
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
