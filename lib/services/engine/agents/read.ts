import { eq, inArray, sql } from "drizzle-orm";
import { type JsonSql, jsonParameter, jsonRows, noRows, readTogether } from "@/db/bulk";
import { type Executor, queryRows } from "@/db/database";
import { runs, workers } from "@/db/schema";
import { type AgentDetail, type AgentView, fleetOperations } from "@/lib/contract/engine/fleet";
import { settingsOf } from "@/lib/domain/engine/model/budget";
import { pausedInDoubt } from "@/lib/domain/engine/model/doubt";
import type { World } from "@/lib/domain/engine/model/records";
import { iso } from "@/lib/domain/shared/time";
import { doubtEvidence } from "@/lib/services/engine/queries/doubt";
import { isAttached, unfinished } from "@/lib/services/engine/queries/filters";
import {
  toAttachedCounts,
  toCounts,
  toRepeatingRuns,
  unfinishedCounts,
} from "@/lib/services/engine/queries/run-counts";
import { readWorld } from "@/lib/services/engine/queries/world";
import { authorise } from "@/lib/services/shared/authorise";
import type { Caller } from "@/lib/services/shared/context";
import { ServiceError } from "@/lib/services/shared/errors";
import { parse } from "@/lib/services/shared/parse";
import type { Page } from "@/sdk/src/protocol";
import { sampleEffects, sampleFinishedRuns, sampleGaps } from "./samples";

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

/** When each of these agents was last heard from: in one of its unfinished attached runs, or in its newest run. */
function sessionContacts(names: string[]): JsonSql<{ agent: string; lastSeenAt: number }[]> {
  if (names.length === 0) return noRows();
  return jsonRows(sql`
    select agent, max((session ->> 'lastSeenAt')::float8) as "lastSeenAt" from (
      select agent, session from ${runs} where ${unfinished} and ${inArray(runs.agent, names)} and ${isAttached}
      union all
      select newest.* from jsonb_array_elements_text(${jsonParameter(names)}::jsonb) name,
        lateral (select agent, session from ${runs} where agent = name order by created_at desc limit 1) newest
    ) seen where session is not null group by 1`);
}

/** Every agent that a worker has declared, that has attached, or that a run is waiting for, by name; or `only` that one. */
async function readAgentViews(executor: Executor, world: World, only?: string): Promise<AgentView[]> {
  const ofAgent = only ? eq(runs.agent, only) : sql`true`;
  const attached = world.agents.filter(({ name, attached }) => attached && name === (only ?? name));
  const { counts, evidence, contacts } = await readTogether(executor, {
    contacts: sessionContacts(attached.map(({ name }) => name)),
    counts: unfinishedCounts(world, ofAgent),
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
      const ownCounts = counts.filter(({ agent }) => agent === name);
      const seen = [...own, ...contacts.filter(({ agent }) => agent === name)];
      return {
        name,
        version: record?.declaration?.version ?? null,
        attached: record?.attached ?? false,
        settings: world.settingsOf(name),
        overrides: record?.overrides ?? {},
        runs: toCounts(ownCounts),
        attachedRuns: toAttachedCounts(ownCounts),
        pausedInDoubt: inDoubt.filter(({ agent }) => agent === name).length,
        repeatingRuns: toRepeatingRuns(ownCounts),
        workers: connected.reduce((sum, { workers }) => sum + workers, 0),
        connected,
        lastSeenAt: seen.length > 0 ? iso(Math.max(...seen.map(({ lastSeenAt }) => lastSeenAt))) : null,
      };
    });
}

export async function listAgents(caller: Caller): Promise<Page<AgentView>> {
  authorise(caller, "read");
  const { orm } = caller.db;
  return { items: await readAgentViews(orm, await readWorld(orm)), nextCursor: null };
}

export async function getAgent(caller: Caller, input: unknown): Promise<AgentDetail> {
  authorise(caller, "read");
  const { agent: name } = parse(fleetOperations.getAgent.input, input);
  const { orm } = caller.db;
  const world = await readWorld(orm);
  const [view] = await readAgentViews(orm, world, name);
  if (!view) throw new ServiceError("not_found", `There is no agent named "${name}".`);
  const declaration = world.agents.find((agent) => agent.name === name)?.declaration ?? null;
  return {
    ...view,
    defaults: settingsOf({ declaration, overrides: {} }, world.targetMs),
    secrets: declaration?.secrets ?? [],
    finishedRuns: await sampleFinishedRuns(orm, name),
    gaps: await sampleGaps(orm, name),
    ...(await sampleEffects(orm, name)),
  };
}
