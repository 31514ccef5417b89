import { and, desc, eq, gte, lt, ne, or, type SQL, sql } from "drizzle-orm";
import type { PgColumn } from "drizzle-orm/pg-core";
import type { Executor } from "@/db/database";
import { holdReports, holds, kills, reviews } from "@/db/schema";
import type { HistoryRow, ParsedHistoryFilters } from "@/lib/contract/assurance/history";
import { wordsOf } from "@/lib/domain/shared/search";
import { iso } from "@/lib/domain/shared/time";
import { beyond, pageOf, timeCursorOf } from "@/lib/services/shared/paging";
import type { Page } from "@/sdk/src/protocol";

export type HistoryQuery = ParsedHistoryFilters & { limit: number; cursor?: string | undefined };

/** What holds and kills have in common. */
interface Columns extends Record<"id" | "createdAt" | "source" | "by" | "agents", PgColumn> {
  searched: (SQL | PgColumn)[];
}

function matching(columns: Columns, { q, agent, by, source, drills, from, to, cursor }: HistoryQuery): SQL | undefined {
  const texts = [...columns.searched, sql`${columns.by} ->> 'name'`, sql`array_to_string(${columns.agents}, ' ')`];
  const haystack = sql`lower(concat_ws(' ', ${sql.join(texts, sql`, `)}))`;
  const mentions = (word: string) =>
    or(sql`strpos(${haystack}, lower(${word})) > 0`, sql`starts_with(${columns.id}::text, lower(${word}))`);
  return and(
    ...wordsOf(q ?? "").map(mentions),
    agent ? sql`${agent} = any(${columns.agents})` : undefined,
    by ? sql`${by} in (${columns.by} ->> 'name', ${columns.by} ->> 'id')` : undefined,
    source && eq(columns.source, source),
    drills === "hide" ? ne(columns.source, "drill") : undefined,
    from === undefined ? undefined : gte(columns.createdAt, from),
    to === undefined ? undefined : lt(columns.createdAt, to),
    beyond(cursor, columns, "<"),
  );
}

/** It has the words that the page puts around a scope, so that a scope can be pasted into the search. */
const scopeText = sql`coalesce(
  'selected runs of ' || (${holds.scope} ->> 'runIds'),
  nullif(concat_ws(' ',
    'effect "' || (${holds.scope} ->> 'effect') || '"',
    case when ${holds.scope} - 'effect' not in (${holds.scope}, '{}') then 'in runs' end,
    case when ${holds.scope} - 'agent' = '{}' then 'agent ' else 'of ' end || (${holds.scope} ->> 'agent'),
    (select 'runs labelled ' || string_agg(key || '=' || value, ' ') from jsonb_each_text(${holds.scope} -> 'labels'))), ''),
  'all runs')`;

function knownWorkLost({ runs, attachedRuns, workLostMs }: Record<"runs" | "attachedRuns" | "workLostMs", number>) {
  return attachedRuns > 0 && attachedRuns === runs ? null : workLostMs;
}

async function readHolds(executor: Executor, query: HistoryQuery): Promise<HistoryRow[]> {
  const { outcome: wanted, finding, limit } = query;
  if (wanted === "killed") return [];
  const { outcome, agents, findings, runs, attachedRuns, totalMs, budgetMs, workLostMs, overdue } = holdReports;
  const searched = [holds.reason, holds.releaseReason, scopeText, reviews.summary];
  const columns = { id: holds.id, createdAt: holds.createdAt, source: holds.source, by: holds.placedBy };
  const rows = await executor
    .select({
      hold: holds,
      report: { outcome, agents, findings, runs, attachedRuns, totalMs, budgetMs, workLostMs, overBudget: overdue },
      reviewOpenedAt: reviews.openedAt,
      reviewClosedAt: reviews.closedAt,
    })
    .from(holds)
    .leftJoin(holdReports, eq(holdReports.holdId, holds.id))
    .leftJoin(reviews, eq(reviews.holdId, holds.id))
    .where(
      and(
        matching({ ...columns, agents, searched }, query),
        // A hold that was overdue and also failed has the outcome `failed`, so this filter uses a column of its own.
        wanted === "overdue" ? eq(holdReports.overdue, true) : wanted && eq(outcome, wanted),
        finding && sql`${finding} = any(${findings})`,
      ),
    )
    .orderBy(desc(holds.createdAt), desc(holds.id))
    .limit(limit + 1);
  const unreported = { outcome: null, agents: [], findings: [], runs: null, totalMs: null, budgetMs: null };
  return rows.map(({ hold, report, reviewOpenedAt, reviewClosedAt }) => ({
    id: hold.id,
    kind: "hold",
    createdAt: iso(hold.createdAt),
    scope: hold.scope,
    reason: hold.reason,
    source: hold.source,
    by: hold.placedBy,
    ...(report ?? { ...unreported, attachedRuns: 0, overBudget: false }),
    workLostMs: report && knownWorkLost(report),
    releasedAt: iso(hold.releasedAt),
    releasedBy: hold.releasedBy,
    releaseReason: hold.releasedAt === null ? null : hold.releaseReason,
    review: reviewOpenedAt === null ? "none" : reviewClosedAt === null ? "open" : "closed",
    holdId: hold.id,
  }));
}

async function readKills(executor: Executor, query: HistoryQuery): Promise<HistoryRow[]> {
  const { outcome = "killed", finding, limit } = query;
  if (outcome !== "killed" || (finding && finding !== "unknown_effect")) return [];
  const { id, createdAt, source, killedBy: by, agents } = kills;
  const searched = [kills.reason, sql`'selected runs of ' || ${kills.runIds}::text`];
  const rows = await executor
    .select()
    .from(kills)
    .where(
      and(matching({ id, createdAt, source, by, agents, searched }, query), finding && ne(kills.unknownEffects, 0)),
    )
    .orderBy(desc(createdAt), desc(id))
    .limit(limit + 1);
  return rows.map((kill) => ({
    id: kill.id,
    kind: "kill",
    createdAt: iso(kill.createdAt),
    scope: { runIds: kill.runIds },
    reason: kill.reason,
    source: kill.source,
    by: kill.killedBy,
    outcome: "killed",
    agents: kill.agents,
    findings: kill.unknownEffects > 0 ? ["unknown_effect"] : [],
    runs: kill.runs,
    attachedRuns: kill.attachedRuns,
    totalMs: null,
    budgetMs: null,
    overBudget: false,
    workLostMs: knownWorkLost(kill),
    releasedAt: null,
    releasedBy: null,
    releaseReason: null,
    review: "none",
    holdId: kill.holdId,
  }));
}

export async function readHistory(executor: Executor, query: HistoryQuery): Promise<Page<HistoryRow>> {
  const rows = [...(await readHolds(executor, query)), ...(await readKills(executor, query))];
  const newestFirst = rows.toSorted((a, b) => (`${a.createdAt}${a.id}` < `${b.createdAt}${b.id}` ? 1 : -1));
  return pageOf(newestFirst, query.limit, timeCursorOf);
}
