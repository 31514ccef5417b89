import { type SQL, sql } from "drizzle-orm";
import { databaseNow, type JsonSql, jsonParameter, jsonRows, noRows, readTogether, rowsOf } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { agents, fleetSettings, holds, rules } from "@/db/schema";
import { DEFAULT_TARGET_MS, settingsOf } from "@/lib/domain/engine/model/budget";
import type { World } from "@/lib/domain/engine/model/records";
import type { Exemption } from "@/lib/domain/engine/model/rules";
import type { Lineage } from "@/lib/domain/engine/model/scope";
import type { AgentSettings, Scope } from "@/sdk/src/protocol";

export type WorldRows = Omit<World, "settingsOf">;

type WorldQueries = { [Name in keyof WorldRows]: JsonSql<WorldRows[Name]> };

export const exemptions: JsonSql<Exemption[]> = jsonRows(sql`
  select scope, condition -> 'except' as "except" from ${rules} where jsonb_typeof(condition -> 'except') = 'array'`);

/** Queries for the clock, the agents' settings, and those of the standing holds that meet `whichHolds`. */
export function worldQueries(whichHolds: SQL = sql`true`): WorldQueries {
  return {
    now: databaseNow,
    holds: rowsOf(holds, sql`where released_at is null and ${whichHolds} order by created_at, id`),
    releasingHoldIds: sql`array(select id from ${holds} where not synced and released_at is not null)`,
    exemptions,
    targetMs: sql`coalesce((select target_ms from ${fleetSettings}), ${sql.raw(String(DEFAULT_TARGET_MS))})`,
    agents: rowsOf(agents, sql`order by name`, ["drillInput"]),
  };
}

/**
 * The part of the world that concerns these runs, and any children of `childAgents` that they spawn. It is found
 * through indexes, so its cost does not depend on how many other holds and agents there are.
 */
export function worldQueriesAbout(runs: Lineage[], childAgents: string[] = []): WorldQueries {
  const names = [...new Set([...childAgents, ...runs.flatMap((run) => [run.agent, ...run.ancestorAgents])])];
  const labels = new Map(runs.flatMap((run) => Object.entries(run.labels)).map((pair) => [JSON.stringify(pair), pair]));
  // A scope that covers one of the runs contains one of these. So may a few others, which the domain then passes over.
  const mentions: Scope[] = [
    { all: true },
    { allProjects: true },
    ...names.map((agent) => ({ agent })),
    ...[...labels.values()].map(([name, value]) => ({ labels: { [name]: value } })),
    ...[...new Set(runs.flatMap((run) => [run.id, ...run.ancestorIds]))].map((id) => ({ runIds: [id] })),
  ];
  const isNamed = sql`name = any(array(select json_array_elements_text(${jsonParameter(names)})))`;
  const isMentioned = sql`scope @> any(array(select jsonb_array_elements(${jsonParameter(mentions)}::jsonb)))`;
  return {
    // Any run may come to any effect.
    ...worldQueries(sql`(${isMentioned} or scope ? 'effect')`),
    releasingHoldIds: noRows(),
    exemptions: noRows(),
    agents: rowsOf(agents, sql`where ${isNamed}`, ["drillInput"]),
  };
}

export function toWorld({ now, holds, releasingHoldIds, exemptions, targetMs, agents }: WorldRows): World {
  const byName = new Map(agents.map((agent) => [agent.name, agent]));
  const known = new Map<string, AgentSettings>();
  function settingsOfAgent(agent: string): AgentSettings {
    const settings = known.get(agent) ?? settingsOf(byName.get(agent), targetMs);
    known.set(agent, settings);
    return settings;
  }
  return { now, holds, releasingHoldIds, exemptions, targetMs, agents, settingsOf: settingsOfAgent };
}

export async function readWorld(executor: Executor, whichHolds?: SQL): Promise<World> {
  return toWorld(await readTogether(executor, worldQueries(whichHolds)));
}
