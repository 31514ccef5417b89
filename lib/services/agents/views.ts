import { eq, sql } from "drizzle-orm";
import { readTogether } from "@/db/bulk";
import { type Executor, queryRows } from "@/db/database";
import { runs, workers } from "@/db/schema";
import { pausedInDoubt } from "@/lib/domain/doubt";
import type { AgentView } from "@/lib/domain/fleet-views";
import { iso } from "@/lib/domain/views/time";
import type { World } from "@/lib/domain/world";
import { toCounts, unfinishedTallies } from "@/lib/services/dashboard/counts";
import { doubtEvidence } from "@/lib/services/doubt/evidence";

interface Deployment {
  agent: string;
  version: number;
  build: string | null;
  connected: number;
  lastSeenAt: number;
}

function readDeployments(executor: Executor): Promise<Deployment[]> {
  return queryRows(
    executor,
    sql`select offered.name as agent, offered.version, build,
          count(*) filter (where status = 'connected')::int as connected,
          (extract(epoch from max(last_seen_at)) * 1000)::float8 as "lastSeenAt"
        from ${workers}, jsonb_to_recordset(agents) as offered(name text, version int)
        group by 1, 2, 3 order by 2 desc, 3`,
  );
}

/** Every agent that a worker has declared or a run is waiting for, by name; or `only` that one. */
export async function readAgentViews(executor: Executor, world: World, only?: string): Promise<AgentView[]> {
  const ofAgent = only ? eq(runs.agent, only) : sql`true`;
  const { counts, evidence } = await readTogether(executor, {
    counts: unfinishedTallies(world, ofAgent),
    evidence: doubtEvidence(world, sql`${runs.status} = 'paused' and ${ofAgent}`),
  });
  const inDoubt = pausedInDoubt(evidence, world.holds);
  const deployments = await readDeployments(executor);
  const names = new Set([...world.agents.map(({ name }) => name), ...counts.map(({ agent }) => agent)]);

  return [...names]
    .filter((name) => only === undefined || name === only)
    .sort((a, b) => a.localeCompare(b, "en"))
    .map((name) => {
      const record = world.agents.find((agent) => agent.name === name);
      const own = deployments.filter(({ agent }) => agent === name);
      const connected = own.flatMap(({ version, build, connected }) =>
        connected > 0 ? { version, build, workers: connected } : [],
      );
      return {
        name,
        version: record?.declaration?.version ?? null,
        settings: world.settingsOf(name),
        overrides: record?.overrides ?? {},
        runs: toCounts(counts.filter(({ agent }) => agent === name)),
        pausedInDoubt: inDoubt.filter(({ agent }) => agent === name).length,
        workers: connected.reduce((sum, { workers }) => sum + workers, 0),
        connected,
        lastSeenAt: own.length > 0 ? iso(Math.max(...own.map(({ lastSeenAt }) => lastSeenAt))) : null,
      };
    });
}
