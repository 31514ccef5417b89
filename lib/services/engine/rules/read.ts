import { and, eq, type SQL, sql } from "drizzle-orm";
import { epochMs, jsonRows, readTogether, rowsOf, selectFrom } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { holds, rules, ruleTrips } from "@/db/schema";
import { ruleOperations } from "@/lib/contract/engine/rules";
import type { TripRecord } from "@/lib/domain/engine/model/rules";
import { hasNamesake, SHARED_NAME, warnOfUnseen } from "@/lib/domain/engine/rules/warnings";
import { iso } from "@/lib/domain/shared/time";
import { isReadable, UNREADABLE_RULE } from "@/lib/services/engine/queries/rule-book";
import { authorise } from "@/lib/services/shared/authorise";
import type { Caller } from "@/lib/services/shared/context";
import { ServiceError } from "@/lib/services/shared/errors";
import { beyond, pageOf, timeCursorOf } from "@/lib/services/shared/paging";
import { parse } from "@/lib/services/shared/parse";
import type { Page, Rule, Trip } from "@/sdk/src/protocol";
import { readSeenNames } from "./seen-names";

export function noSuchRule(ruleId: string): ServiceError {
  return new ServiceError("not_found", `There is no rule ${ruleId}.`);
}

/** A hold that ends because its runs have finished, as after a kill, has resumed nothing. */
const resumption: SQL<Trip["resumed"]> = sql`coalesce(${ruleTrips}.remedy, (
  select 'once' from ${holds} where id = ${ruleTrips}.hold_id and released_by ->> 'id' <> 'system'))`;

type TripCounts = Omit<Rule["trips"], "lastAt"> & { ruleId: string; lastAt: number | null };

async function readRules(executor: Executor, ruleId?: string): Promise<Rule[]> {
  const found = await readTogether(executor, {
    rules: rowsOf(rules, sql`order by created_at, id`),
    counts: jsonRows<TripCounts>(sql`
      select rule_id as "ruleId", count(*) as total, count(hold_id) as paused,
        count(*) filter (where hold_id is not null and ${resumption} = 'once') as "resumedUnchanged",
        ${epochMs(sql`max(created_at)`)} as "lastAt"
      from ${ruleTrips} where ${ruleId ? eq(ruleTrips.ruleId, ruleId) : sql`true`} group by rule_id`),
  });
  const countsOf = new Map(found.counts.map((counts) => [counts.ruleId, counts]));
  const wanted = found.rules.filter(({ id }) => id === (ruleId?.toLowerCase() ?? id));
  const readable = wanted.filter(isReadable);
  const seen = await readSeenNames(executor, readable);
  return wanted.map((rule) => {
    const isRead = readable.includes(rule);
    const isNameShared = hasNamesake(rule, found.rules);
    const { meterId: _meterId, problem, createdAt, updatedAt, ...rest } = rule;
    const { total = 0, paused = 0, resumedUnchanged = 0, lastAt = null } = countsOf.get(rule.id) ?? {};
    return {
      ...rest,
      isNameShared,
      warnings: [...(isRead ? warnOfUnseen(rule, seen) : []), ...(isNameShared ? [SHARED_NAME] : [])],
      problem: isRead ? (problem === UNREADABLE_RULE ? null : problem) : UNREADABLE_RULE,
      createdAt: iso(createdAt),
      updatedAt: iso(updatedAt),
      trips: { total, paused, resumedUnchanged, lastAt: iso(lastAt) },
    };
  });
}

export async function listRules(caller: Caller): Promise<{ items: Rule[] }> {
  authorise(caller, "read");
  return { items: await readRules(caller.db.orm) };
}

export async function getRule(caller: Caller, given: unknown): Promise<Rule> {
  authorise(caller, "read");
  const { ruleId } = parse(ruleOperations.getRule.input, given);
  const [rule] = await readRules(caller.db.orm, ruleId);
  if (!rule) throw noSuchRule(ruleId);
  return rule;
}

export async function readTrips(executor: Executor, where: SQL | undefined, limit: number): Promise<Trip[]> {
  const page = sql`${selectFrom(ruleTrips)} where ${where ?? sql`true`} order by created_at desc, id desc limit ${limit}`;
  const found = await readTogether(executor, {
    rules: rowsOf(rules, sql`order by id`),
    trips: jsonRows<TripRecord & Pick<Trip, "resumed">>(sql`
      select page.*, (select ${resumption} from ${ruleTrips} where id = page.id) as resumed
      from (${page}) page order by "createdAt" desc, id desc`),
  });
  return found.trips.map(({ meterId, pending: _pending, remedy: _remedy, createdAt, ...trip }) => {
    const rule = found.rules.find(({ id }) => id === trip.ruleId);
    return {
      ...trip,
      isNameShared: hasNamesake({ id: trip.ruleId, name: trip.ruleName }, found.rules),
      ruleNow: rule ? { when: rule.when, mode: rule.mode, countsTheSame: rule.meterId === meterId } : null,
      createdAt: iso(createdAt),
    };
  });
}

export async function listTrips(caller: Caller, given: unknown): Promise<Page<Trip>> {
  authorise(caller, "read");
  const { ruleId, runId, holdId, limit, cursor } = parse(ruleOperations.listTrips.input, given);
  const where = and(
    ruleId ? eq(ruleTrips.ruleId, ruleId) : undefined,
    runId ? eq(ruleTrips.runId, runId) : undefined,
    holdId ? and(eq(ruleTrips.id, holdId), eq(ruleTrips.holdId, holdId)) : undefined,
    beyond(cursor, ruleTrips, "<"),
  );
  return pageOf(await readTrips(caller.db.orm, where, limit + 1), limit, timeCursorOf);
}
