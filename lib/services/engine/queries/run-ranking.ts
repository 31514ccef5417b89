/**
 * Sorts runs by spend or by rate. Runs that have used something come first, heaviest first. The rest follow, newest
 * first, so a list that is sorted has the same runs as one that is not.
 */
import { and, type SQL, sql } from "drizzle-orm";
import { jsonRows, readJson, uuidArray } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { runMinutes, runs, runWeights } from "@/db/schema";
import type { World } from "@/lib/domain/engine/model/records";
import { MINUTES_OF_RATE } from "@/lib/domain/engine/usage/tally";
import { beyond, pageOf, timeCursorOf } from "@/lib/services/shared/paging";
import type { Page, RunSummary, Usage } from "@/sdk/src/protocol";
import { withIds } from "./filters";
import { readSummaries } from "./run-summaries";
import { isWithin, summedUsage } from "./usage-sums";

/** Begins the cursor of a page that ends among the weighed runs. Any other is a time cursor. */
export const WEIGHT_CURSOR = "w";

interface RankedQuery {
  sort: "spend" | "rate";
  where: SQL | undefined;
  /** Set if `where` takes only unfinished runs, which are few beside the finished. */
  isOfUnfinished: boolean;
  cursor: string | undefined;
  limit: number;
  holdId: string | undefined;
}

const isRecent = isWithin(MINUTES_OF_RATE);

/** Rounded, because the order in which floating numbers are added may change their sum, and a cursor holds that sum. */
const recentWeights = sql`(
  select run_id, round(sum(weight)::numeric, 9)::float8 as weight from ${runMinutes} where ${isRecent} group by run_id)`;

function heaviest({ sort, where = sql`true`, isOfUnfinished, cursor, limit }: RankedQuery): SQL {
  const [weight, id] = cursor?.slice(WEIGHT_CURSOR.length).split("_") ?? [];
  const isBeyond = cursor ? sql`(weighed.weight, weighed.run_id) < (${weight}::text::float8, ${id}::uuid)` : sql`true`;
  // The planner must not walk the weights of a million finished runs in search of the unfinished ones.
  const source =
    sort === "spend" && isOfUnfinished
      ? sql`lateral (select * from ${runWeights} where run_id = ${runs.id} offset 0)`
      : sort === "spend"
        ? runWeights
        : recentWeights;
  return sql`
    select weighed.run_id as id, weighed.weight from ${runs} join ${source} weighed on weighed.run_id = ${runs.id}
    where ${where} and ${isBeyond} order by weighed.weight desc, weighed.run_id desc limit ${limit + 1}`;
}

async function withRecentUsage(executor: Executor, found: RunSummary[]): Promise<RunSummary[]> {
  const recent = await readJson(
    executor,
    sql<Record<string, Usage> | null>`(select json_object_agg(run_id, usage) from (
      select run_id, ${summedUsage} as usage from ${runMinutes}
      where run_id = any(${uuidArray(found.map(({ id }) => id))}) and ${isRecent} group by run_id) each)`,
  );
  return found.map((run) => ({ ...run, recentUsage: recent?.[run.id] }));
}

export async function readRanked(executor: Executor, world: World, query: RankedQuery): Promise<Page<RunSummary>> {
  const { sort, where, cursor, limit, holdId } = query;
  const isPastWeighed = cursor !== undefined && !cursor.startsWith(WEIGHT_CURSOR);
  const ranks = isPastWeighed
    ? []
    : await readJson(executor, jsonRows<{ id: string; weight: number }>(heaviest(query)));
  const weights = new Map(ranks.map(({ id, weight }) => [id, weight]));
  const orderBy = sql`array_position(${uuidArray(weights.keys())}, ${runs.id})`;
  const found = await readSummaries(executor, world, {
    where: withIds(weights.keys()),
    orderBy,
    limit: limit + 1,
    holdId,
  });
  if (found.length <= limit) {
    const isUnweighed =
      sort === "spend"
        ? sql`not exists (select from ${runWeights} where run_id = ${runs.id} offset 0)`
        : sql`not exists (select from ${runMinutes} where run_id = ${runs.id} and ${isRecent} offset 0)`;
    const rest = and(where, isUnweighed, isPastWeighed ? beyond(cursor, runs, "<") : undefined);
    const others = await readSummaries(executor, world, { where: rest, limit: limit + 1 - found.length, holdId });
    found.push(...others.filter(({ id }) => !weights.has(id)));
  }
  return pageOf(sort === "rate" ? await withRecentUsage(executor, found) : found, limit, (last) =>
    weights.has(last.id) ? `${WEIGHT_CURSOR}${weights.get(last.id)?.toExponential()}_${last.id}` : timeCursorOf(last),
  );
}
