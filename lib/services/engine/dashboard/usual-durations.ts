import { sql } from "drizzle-orm";
import { jsonRows, readJson } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { operations } from "@/db/schema";
import type { Lane } from "@/lib/contract/engine/dashboard";
import type { InFlight } from "@/sdk/src/protocol";

const SAMPLED = 500;

type Usual = NonNullable<Lane["usual"]> & { agent: string; field: "key" | "label"; name: string };

/**
 * How long an effect like a given one usually takes, from its agent's latest effects that succeeded. Either the key or
 * the label may be unique to one effect (an order's number, say), so both are tried.
 */
export async function readUsualDurations(
  executor: Executor,
  agents: string[],
): Promise<(agent: string, effect: InFlight) => Lane["usual"]> {
  const samples = [...new Set(agents)].map(
    (agent) => sql`(
      select agent, key, label, duration_ms from ${operations}
      where agent = ${agent} and kind = 'effect' and status = 'succeeded' and duration_ms is not null
      order by ended_at desc limit ${SAMPLED})`,
  );
  if (samples.length === 0) return () => null;
  const found = await readJson(
    executor,
    jsonRows<Usual>(sql`
      select agent, field, name,
        percentile_disc(0.5) within group (order by duration_ms) as "p50Ms",
        percentile_disc(0.95) within group (order by duration_ms) as "p95Ms"
      from (${sql.join(samples, sql` union all `)}) sample,
        lateral (values ('key', key), ('label', label)) named (field, name)
      where name is not null group by 1, 2, 3`),
  );
  return (agent, effect) => {
    const by = (field: Usual["field"]) =>
      found.find((usual) => usual.agent === agent && usual.field === field && usual.name === effect[field]);
    const usual = by("label") ?? by("key");
    return usual ? { p50Ms: usual.p50Ms, p95Ms: usual.p95Ms } : null;
  };
}
