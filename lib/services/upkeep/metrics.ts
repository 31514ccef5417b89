import { type SQL, sql } from "drizzle-orm";
import { jsonRows, readTogether } from "@/db/bulk";
import {
  agents,
  alertDeliveries,
  alertDestinations,
  holds,
  operations,
  pauses,
  runs,
  strayWrites,
  workers,
} from "@/db/schema";
import { verdicts } from "@/lib/contract/assurance/codes";
import { DEFAULT_PROJECT } from "@/lib/contract/shared/codes";
import { totalOf } from "@/lib/domain/engine/model/budget";
import { runsInDoubt } from "@/lib/domain/engine/model/doubt";
import { forgottenHolds, lapsingLeases, waitingRepeats } from "@/lib/services/alerts/watch-clock";
import { readTrust } from "@/lib/services/assurance/trust/read";
import { doubtEvidence, underAnyHold, unknownEffect } from "@/lib/services/engine/queries/doubt";
import { calledOff } from "@/lib/services/engine/queries/filters";
import { budgetLength, timeSpent } from "@/lib/services/engine/queries/holds";
import { type AgentCount, unfinishedCounts } from "@/lib/services/engine/queries/run-counts";
import { readWorld } from "@/lib/services/engine/queries/world";
import { authorise } from "@/lib/services/shared/authorise";
import type { Caller } from "@/lib/services/shared/context";
import { isFinished, runStatuses } from "@/sdk/src/protocol";
import { type Metric, readUsageMetrics, type Sample } from "./usage-metrics";

const lastHour = sql`now() - interval '1 hour'`;

/** `figure` may refer to `agent.name`. An agent for which it is null has no sample. */
function byAgent(figure: SQL): SQL {
  return sql`select * from (select name as agent, (${figure}) as value from ${agents} agent) each where value is not null`;
}

const recentPauses = sql`${pauses} where ${pauses.agent} = agent.name and requested_at > ${lastHour}`;
const pauseSeconds = sql`extract(epoch from stopped_at - requested_at)`;

const queried: Record<string, [help: string, samples: SQL]> = {
  holds: ["Standing holds.", sql`select count(*) as value from ${holds} where released_at is null`],
  holds_forgotten: ["Holds over an hour old with no end.", sql`select count(*) as value from ${forgottenHolds}`],
  leases_lapsing: [
    "Leases in the last quarter of their lifetime.",
    sql`select count(*) as value from ${lapsingLeases}`,
  ],
  workers: ["Connected workers.", sql`select count(*) as value from ${workers} where status = 'connected'`],
  effects_unknown: [
    "Effects that may or may not have happened.",
    sql`select count(*) as value from ${operations} where ${unknownEffect}`,
  ],
  attached_repeats_waiting: [
    "Requests of attached runs that wait for a person to settle an equal effect.",
    sql`select count(*) as value from ${waitingRepeats}`,
  ],
  pauses_overdue: [
    "Runs still pausing past their budget.",
    byAgent(sql`
      select count(*) from ${runs} join ${pauses} on ${pauses.id} = ${runs.pauseId}
      where ${runs.status} = 'pausing' and ${runs.agent} = agent.name and stopped_at is null and overdue_at is not null`),
  ],
  recent_pauses: ["Pauses begun in the last hour.", byAgent(sql`select count(*) from ${recentPauses}`)],
  recent_pauses_over_budget: [
    "Pauses begun in the last hour that went over their own budget, whether or not they have stopped since.",
    byAgent(sql`select count(*) from ${recentPauses} and ${timeSpent} > ${budgetLength}`),
  ],
  recent_pause_p95_seconds: [
    "The 95th percentile of the time that runs took to stop, over the last hour's pauses. Idle runs, and attached runs that were released first, are left out.",
    byAgent(
      sql`select percentile_disc(0.95) within group (order by ${pauseSeconds}) from ${recentPauses} and not idle and not ${calledOff()}`,
    ),
  ],
  recent_failed_resumes: [
    "Resumes that failed in the last hour.",
    byAgent(sql`
      select count(*) from ${pauses}
      where ${pauses.agent} = agent.name and resume_outcome = 'failed' and resume_ended_at > ${lastHour}`),
  ],
  recent_leaks: [
    "Writes that landed after a stop, in the last hour.",
    byAgent(sql`
      select count(*) from ${strayWrites} where ${strayWrites.agent} = agent.name and leaked and reported_at > ${lastHour}`),
  ],
  alert_deliveries_failing: [
    "Alert deliveries that have failed and will be tried again.",
    sql`select count(*) as value from ${alertDeliveries} where due_at is not null and attempts <> '[]'`,
  ],
  alert_destinations_failing: [
    "Alert destinations that are disabled, or whose latest finished delivery failed.",
    sql`
      select count(*) as value from ${alertDestinations}
      where disabled_at is not null or 'failed' = (
        select status from ${alertDeliveries} where destination_id = ${alertDestinations.id} and status <> 'pending'
        order by created_at desc limit 1)`,
  ],
};

/**
 * The figures of the projects that these callers act in. Those of `default` have no label `project`, so its series are
 * the same whether or not there are others.
 */
export async function readMetrics(callers: Caller[]): Promise<Metric[]> {
  const byName = new Map<string, Metric>();
  for (const caller of callers) {
    const label = caller.project !== DEFAULT_PROJECT && { project: caller.project };
    for (const { name, samples, ...about } of await readProjectMetrics(caller)) {
      const labelled = samples.map((sample) => ({ ...sample, ...label }));
      byName.set(name, { name, ...about, samples: [...(byName.get(name)?.samples ?? []), ...labelled] });
    }
  }
  return [...byName.values()];
}

function byStatus(names: string[], tallies: AgentCount[], figure: "count" | "attached"): Sample[] {
  const counts = new Map(tallies.map((tally) => [`${tally.agent} ${tally.status}`, tally[figure]]));
  const statuses = runStatuses.filter((status) => !isFinished(status));
  return names.flatMap((agent) =>
    statuses.map((status) => ({ agent, status, value: counts.get(`${agent} ${status}`) ?? 0 })),
  );
}

/** Every figure is read from the database, so all replicas give the same ones and a restart resets none. */
async function readProjectMetrics(caller: Caller): Promise<Metric[]> {
  authorise(caller, "read");
  const { orm } = caller.db;
  const world = await readWorld(orm);
  const { tallies, evidence } = await readTogether(orm, {
    tallies: unfinishedCounts(world),
    evidence: doubtEvidence(world, underAnyHold(world)),
  });
  const inDoubt = runsInDoubt(evidence, world.holds);
  const found = await readTogether<Record<string, Sample[]>>(
    orm,
    Object.fromEntries(Object.entries(queried).map(([name, [, query]]) => [name, jsonRows<Sample>(query)])),
  );
  const names = [...new Set([...world.agents.map(({ name }) => name), ...tallies.map(({ agent }) => agent)])];
  const attachedNames = world.agents.filter((agent) => agent.attached).map(({ name }) => name);
  return [
    { name: "runs", help: "Unfinished runs.", samples: byStatus(names, tallies, "count") },
    {
      name: "attached_runs",
      help: "Those of the unfinished runs that are attached. For these, paused means only that their tools are stopped.",
      samples: byStatus(attachedNames, tallies, "attached"),
    },
    {
      name: "runs_in_doubt",
      help: "Runs under a hold whose stop is in doubt.",
      samples: names.map((agent) => ({ agent, value: inDoubt.filter((run) => run.agent === agent).length })),
    },
    {
      name: "budget_seconds",
      help: "The time that an agent's pause may take.",
      samples: names.map((agent) => ({ agent, value: totalOf(world.settingsOf(agent).budget) / 1000 })),
    },
    {
      name: "trust",
      help: "1 for an agent's present verdict, and 0 for the others.",
      samples: (await readTrust(orm)).items.flatMap(({ agent, verdict: present }) =>
        verdicts.map((verdict) => ({ agent, verdict, value: Number(verdict === present) })),
      ),
    },
    ...Object.entries(queried).map(([name, [help]]) => ({ name, help, samples: found[name] ?? [] })),
    ...(await readUsageMetrics(orm, names)),
  ];
}
