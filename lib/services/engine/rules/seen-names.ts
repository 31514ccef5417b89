import { inArray, sql } from "drizzle-orm";
import { readTogether } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { agents, toolTotals } from "@/db/schema";
import type { ToolKind } from "@/lib/contract/engine/codes";
import { effectCountedBy, type SeenNames, type Watching } from "@/lib/domain/engine/rules/warnings";
import { recentEffectNames } from "@/lib/services/engine/effects/names";

/** Enough of the project's agents and effects to say whether those that the rules name have been seen. */
export async function readSeenNames(executor: Executor, rules: Watching[]): Promise<SeenNames> {
  const wanted = rules.flatMap((rule) => effectCountedBy(rule) ?? []);
  const used = (kind: ToolKind) => sql<string[]>`to_json(array(
    select distinct name from ${toolTotals} where kind = ${kind} and ${inArray(toolTotals.name, wanted)}))`;
  const seen = await readTogether(executor, {
    agents: sql<string[]>`to_json(array(select name from ${agents}))`,
    effects: used("effect"),
    calls: used("call"),
  });
  if (wanted.every((name) => seen.effects.includes(name))) return seen;
  // The totals lag by a few seconds, cut long names short, and lack an effect that has only ever been held.
  return { ...seen, effects: [...seen.effects, ...(await recentEffectNames(executor))] };
}
