import { sql } from "drizzle-orm";
import { readJson } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { agents, operations } from "@/db/schema";
import { effectOperations } from "@/lib/contract/engine/effects";
import { authorise } from "@/lib/services/shared/authorise";
import type { Caller } from "@/lib/services/shared/context";
import { parse } from "@/lib/services/shared/parse";

/** How many effects of each agent are read, so that the cost does not grow with its history. */
const SAMPLE_SIZE = 200;
/** An agent may give every effect a name of its own, so the list is cut. */
const NAMES_LISTED = 200;

export async function listEffectNames(caller: Caller, input: unknown): Promise<{ items: string[] }> {
  authorise(caller, "read");
  parse(effectOperations.listEffectNames.input, input);
  return { items: await recentEffectNames(caller.db.orm) };
}

export function recentEffectNames(executor: Executor): Promise<string[]> {
  return readJson(
    executor,
    sql<string[]>`to_json(array(
      select effect from (
        select latest.effect from ${agents} cross join lateral (
          select coalesce(label, key) as effect from ${operations}
          where agent = ${agents.name} and kind = 'effect' and status = 'succeeded'
          order by ended_at desc limit ${SAMPLE_SIZE}) latest
        union all
        select coalesce(label, key) from ${operations} where kind = 'effect' and status in ('held', 'in_flight', 'unknown')
      ) seen group by 1 order by count(*) desc, 1 limit ${NAMES_LISTED}))`,
  );
}
