/** Loads what the operators' rules need to judge some locked runs, and gives the writes that store what they counted. */
import { randomUUID } from "node:crypto";
import { type SQL, sql } from "drizzle-orm";
import { insertInto, jsonRows, readJson, readTogether, rowsOf, uuidArray } from "@/db/bulk";
import { type Executor, queryRows } from "@/db/database";
import { familyMeters, holds, rules, ruleTrips, ruleWindows, runs } from "@/db/schema";
import type { NewEvent } from "@/lib/contract/engine/events";
import type { Meter } from "@/lib/domain/engine/model/meter";
import type { RunRecord } from "@/lib/domain/engine/model/records";
import type { RuleWindow } from "@/lib/domain/engine/model/rules";
import { inScope } from "@/lib/domain/engine/model/scope";
import { type Metered, Watch, type WatchedRule, type WatchSetting } from "@/lib/domain/engine/rules/watch";
import type { RunDraft } from "@/lib/domain/engine/run/draft";
import { type Book, bookStamp, UNREADABLE_RULE } from "@/lib/services/engine/queries/rule-book";
import type { Services } from "@/lib/services/shared/context";

/** What one run's operations may add to. A window that none of them can change is not locked. */
export interface Use {
  draft: RunDraft;
  effectNames: string[];
  reportsUsage: boolean;
}

/**
 * A transaction without the hold lock can read the holds just before a trip's hold is placed, and the trips just after.
 * So a trip counts here until its hold has reached every run.
 */
const stoppingTrips = jsonRows<WatchSetting["stopping"][number]>(sql`
  select id, scope from ${ruleTrips} where pending
  union all select id, scope from ${holds} where not synced and source = 'rule' and released_at is null`);

function addsToWindow(rule: WatchedRule, { draft, effectNames, reportsUsage }: Use): boolean {
  const isCounted = (name: string): boolean => (rule.effect ?? name) === name;
  return (rule.measure === "effects" ? effectNames.some(isCounted) : reportsUsage) && inScope(rule.scope, draft.run);
}

/** A family's meter begins as a copy of its head's own, since nothing else has been counted in it by then. */
export async function lockFamilies(tx: Executor, members: RunRecord[]): Promise<Map<string, Metered>> {
  const headsOf = (run: RunRecord): string[] => (run.hasChildren ? [...run.ancestorIds, run.id] : run.ancestorIds);
  const headIds = new Set(members.flatMap(headsOf));
  const families = new Map<string, Metered>();
  if (headIds.size === 0) return families;
  const rows = await queryRows<{ id: string; agent: string; meter: string | null }>(
    tx,
    sql`insert into ${familyMeters} (run_id, agent, meter)
      select id, agent, meter from ${runs} where id = any(${uuidArray(headIds)}) order by id
      on conflict (run_id) do update set agent = excluded.agent
      returning run_id as id, agent, meter::text`,
  );
  const byId = new Map(rows.map((row) => [row.id, row]));
  for (const run of members) {
    const line = headsOf(run).flatMap((id) => byId.get(id) ?? []);
    for (const [depth, { id, agent, meter }] of line.entries()) {
      if (families.has(id)) continue;
      const above = line.slice(0, depth);
      families.set(id, {
        ...{ id, agent, labels: run.labels },
        ancestorIds: above.map((each) => each.id),
        ancestorAgents: above.map((each) => each.agent),
        meter: meter === null ? null : (JSON.parse(meter) as Meter),
      });
    }
  }
  return families;
}

export function familyWrites(families: Map<string, Metered>): SQL | undefined {
  const rows = [...families.values()].map(({ id, agent, meter }) => ({ runId: id, agent, meter }));
  return insertInto(familyMeters, rows, { replaceBy: [familyMeters.runId] });
}

async function lockWindows(tx: Executor, { rules }: Book, uses: Use[]): Promise<Map<string, RuleWindow>> {
  const shared = rules.filter((rule) => rule.windowMs !== undefined && uses.some((use) => addsToWindow(rule, use)));
  if (shared.length === 0) return new Map();
  const meterIds = uuidArray(shared.map(({ meterId }) => meterId));
  const windows = await readJson(
    tx,
    rowsOf(ruleWindows, sql`where meter_id = any(${meterIds}) order by meter_id for update`),
  );
  return new Map(windows.map((window) => [window.meterId, window]));
}

/** The runs must be locked. This then locks their families' meters and their shared limits, each in order of id. */
export async function loadWatch({ ruleBook }: Services, tx: Executor, uses: Use[]): Promise<Watch> {
  const families = await lockFamilies(
    tx,
    uses.map(({ draft }) => draft.run),
  );
  for (let book = ruleBook.known; ; book = await ruleBook.readAgain(tx)) {
    const windows = await lockWindows(tx, book, uses);
    // Whoever had one of those locks may have tripped a rule, and a statement sees only what was committed before it began.
    const { stamp, stopping } = await readTogether(tx, { stamp: bookStamp, stopping: stoppingTrips });
    if (stamp !== book.stamp) continue;
    const watch = new Watch({ rules: book.rules, prices: book.prices, windows, families, stopping, newId: randomUUID });
    for (const rule of book.unreadable) watch.problems.set(rule, UNREADABLE_RULE);
    return watch;
  }
}

export function watchWrites(watch: Watch, at: number): { writes: (SQL | undefined)[]; events: NewEvent[] } {
  const { families, windows } = watch.setting;
  const newProblems = [...watch.problems].filter(([rule]) => rule.problem === null);
  return {
    writes: [
      familyWrites(families),
      insertInto(ruleWindows, [...windows.values()], { replaceBy: [ruleWindows.meterId] }),
      insertInto(ruleTrips, watch.trips),
      ...newProblems.map(
        ([{ id }, problem]) => sql`update ${rules} set problem = ${problem} where id = ${id} and problem is null`,
      ),
    ],
    events: newProblems.map(([{ id, name }, problem]) => ({
      type: "rule.unevaluable",
      data: { ruleId: id, ruleName: name, problem },
      ...{ at, runId: null, holdId: null, actor: null },
    })),
  };
}
