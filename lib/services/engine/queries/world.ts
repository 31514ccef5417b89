import { sql } from "drizzle-orm";
import { databaseNow, type JsonSql, noRows, readTogether, rowsOf, uuidArray } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { agents, fleetSettings, holds } from "@/db/schema";
import { DEFAULT_TARGET_MS, settingsOf } from "@/lib/domain/engine/model/budget";
import type { RunRecord, World } from "@/lib/domain/engine/model/records";
import type { AgentSettings } from "@/sdk/src/protocol";

export type WorldRows = Omit<World, "settingsOf">;

/**
 * Queries for the clock, the standing holds and the agents' settings. Given `runs`, it leaves out holds that name only
 * other runs, because there may be thousands of those.
 */
export function worldQueries(runs?: RunRecord[]): { [Name in keyof WorldRows]: JsonSql<WorldRows[Name]> } {
  const lineage = runs && uuidArray(new Set(runs.flatMap((run) => [run.id, ...run.ancestorIds])));
  const concernsRuns = lineage ? sql`and coalesce(scope -> 'runIds' ?| (select ${lineage}::text[]), true)` : sql``;
  return {
    now: databaseNow,
    holds: rowsOf(holds, sql`where released_at is null ${concernsRuns} order by created_at, id`),
    releasingHoldIds: runs
      ? noRows()
      : sql`array(select id from ${holds} where not synced and released_at is not null)`,
    targetMs: sql`coalesce((select target_ms from ${fleetSettings}), ${sql.raw(String(DEFAULT_TARGET_MS))})`,
    agents: rowsOf(agents, sql`order by name`, ["drillInput"]),
  };
}

export function toWorld({ now, holds, releasingHoldIds, targetMs, agents }: WorldRows): World {
  const byName = new Map(agents.map((agent) => [agent.name, agent]));
  const known = new Map<string, AgentSettings>();
  function settingsOfAgent(agent: string): AgentSettings {
    const settings = known.get(agent) ?? settingsOf(byName.get(agent), targetMs);
    known.set(agent, settings);
    return settings;
  }
  return { now, holds, releasingHoldIds, targetMs, agents, settingsOf: settingsOfAgent };
}

export async function readWorld(executor: Executor): Promise<World> {
  return toWorld(await readTogether(executor, worldQueries()));
}
