import { type SQL, sql } from "drizzle-orm";
import type { PgTable } from "drizzle-orm/pg-core";
import { epochMs, type JsonSql, jsonRows, noRows, readTogether } from "@/db/bulk";
import { events, prices, runMinutes, toolMinutes, toolTotals } from "@/db/schema";
import { type UsageFigures, type UsageReport, usageOperations } from "@/lib/contract/engine/usage";
import type { AnswerOf } from "@/lib/contract/operations";
import { addUsage, noUsage, tokensOf } from "@/lib/domain/engine/model/usage";
import { firstMinute, MINUTE_MS, MINUTES_CHARTED, OTHER } from "@/lib/domain/engine/usage/tally";
import { iso } from "@/lib/domain/shared/time";
import { authoriseOrOwn, requireOwn } from "@/lib/services/engine/queries/own-runs";
import { readSummary } from "@/lib/services/engine/queries/run-summaries";
import { isWithin, summedUsage } from "@/lib/services/engine/queries/usage-sums";
import { authorise } from "@/lib/services/shared/authorise";
import type { Caller } from "@/lib/services/shared/context";
import { parse } from "@/lib/services/shared/parse";
import type { Usage } from "@/sdk/src/protocol";
import { countedUpToId } from "./cursor";

const UNPRICED_SHOWN = 50;
const NAMES_LISTED = 300;

const ofAgent = (agent: string | undefined): SQL => (agent ? sql`agent = ${agent}` : sql`true`);

const isCharted = isWithin(MINUTES_CHARTED);

type Minutes = { at: number; usage: Usage }[];

function minutesOf(table: PgTable, where: SQL): JsonSql<Minutes> {
  return jsonRows(sql`
    select ${epochMs(sql`minute`)} as at, ${summedUsage} as usage from ${table} where ${isCharted} and ${where} group by minute`);
}

/** `now()` and not the clock, because that is what `isWithin` goes by. */
const moment = {
  now: epochMs(sql`date_trunc('second', now())`),
  behindSince: sql<number | null>`(
    select ${epochMs(sql`at`)} from (select at from ${events} where id > ${countedUpToId} order by id limit 1) unread
    where at < now() - interval '30 seconds')`,
};

function toFigures(total: Usage, found: Minutes, now: number): UsageFigures {
  const byMinute = new Map(found.map(({ at, usage }) => [at, usage]));
  const from = firstMinute(now, MINUTES_CHARTED);
  const each = Array.from({ length: MINUTES_CHARTED }, (_, index) => byMinute.get(from + index * MINUTE_MS) ?? noUsage);
  return {
    total,
    lastHour: each.reduce(addUsage),
    minutes: {
      tokens: each.map(tokensOf),
      costUsd: each.map(({ costUsd }) => costUsd ?? 0),
      calls: each.map(({ calls }) => calls),
      effects: each.map(({ effects }) => effects),
      errors: each.map(({ errors }) => errors),
    },
  };
}

function toSpan({ now, behindSince }: { now: number; behindSince: number | null }) {
  return { from: iso(firstMinute(now, MINUTES_CHARTED)), behindSince: iso(behindSince) };
}

type Group = Pick<UsageReport["items"][number], "agent" | "kind" | "name"> & { total: Usage; minutes: Minutes };

/** The heaviest of the last hour, and then of all time. */
function groupsOf(by: "agent" | "tool", where: SQL, limit: number): JsonSql<Group[]> {
  const key = by === "agent" ? sql`agent` : sql`kind, name`;
  return jsonRows(sql`
    with shown as (
      select ${key}, total, row_number() over (order by recent.weight desc nulls last, ever.weight desc, ${key}) as place
      from (select ${key}, ${summedUsage} as total, sum(weight) as weight from ${toolTotals} where ${where} group by ${key}) ever
      left join (
        select ${key}, sum(weight) as weight from ${toolMinutes} where ${isCharted} and ${where} group by ${key}
      ) recent using (${key})
      order by place limit ${limit}
    ), charted as (
      select ${key}, json_agg(json_build_object('at', ${epochMs(sql`minute`)}, 'usage', usage)) as minutes from (
        select ${key}, minute, ${summedUsage} as usage from ${toolMinutes} join shown using (${key})
        where ${isCharted} and ${where} group by ${key}, minute) each
      group by ${key})
    select ${key}, total, coalesce(minutes, '[]') as minutes from shown left join charted using (${key}) order by place`);
}

export async function getUsage(caller: Caller, input: unknown): Promise<UsageReport> {
  authorise(caller, "read");
  const { by, agent, limit } = parse(usageOperations.getUsage.input, input);
  const where = ofAgent(agent);
  const found = await readTogether(caller.db.orm, {
    ...moment,
    total: sql<Usage>`(select ${summedUsage} from ${toolTotals} where ${where})`,
    minutes: minutesOf(toolMinutes, where),
    groups: by ? groupsOf(by, where, limit + 1) : noRows<Group>(),
    unpricedModels: sql<string[]>`array(
      select unpriced_model from ${toolTotals}
      where ${where} and unpriced_model is not null and not exists (select from ${prices} where model = unpriced_model)
      group by 1 order by sum(weight) desc limit ${UNPRICED_SHOWN})`,
  });
  return {
    ...toSpan(found),
    ...toFigures(found.total, found.minutes, found.now),
    items: found.groups.slice(0, limit).map(({ total, minutes, ...group }) => ({
      ...group,
      ...(group.name === OTHER && { name: null }),
      ...toFigures(total, minutes, found.now),
    })),
    hasMore: found.groups.length > limit,
    unpricedModels: found.unpricedModels,
  };
}

export async function listToolNames(caller: Caller, input: unknown): Promise<AnswerOf<"listToolNames">> {
  authorise(caller, "read");
  const { agent } = parse(usageOperations.listToolNames.input, input);
  return readTogether(caller.db.orm, {
    names: sql<string[]>`array(
      select name from ${toolTotals} where name <> ${OTHER} and ${ofAgent(agent)}
      group by name order by max(last_at) desc limit ${NAMES_LISTED})`,
  });
}

export async function getRunUsage(caller: Caller, input: unknown): Promise<AnswerOf<"getRunUsage">> {
  const own = authoriseOrOwn(caller, "read");
  const { runId } = parse(usageOperations.getRunUsage.input, input);
  await requireOwn(caller, own, runId);
  const { orm } = caller.db;
  const { usage, isUsagePartial } = await readSummary(orm, runId);
  const found = await readTogether(orm, { ...moment, minutes: minutesOf(runMinutes, sql`run_id = ${runId}`) });
  return { ...toSpan(found), ...toFigures(usage, found.minutes, found.now), isUsagePartial };
}
