import { sql } from "drizzle-orm";
import { type JsonSql, jsonRows, readTogether } from "@/db/bulk";
import { runs } from "@/db/schema";
import { type Forecast, trustOperations } from "@/lib/contract/assurance/trust";
import { combineForecasts, forAttachedRuns, forecastPause } from "@/lib/domain/assurance/trust/forecast";
import type { RunRecord } from "@/lib/domain/engine/model/records";
import { effectOf, inScope } from "@/lib/domain/engine/model/scope";
import { isAttached, isOwned, withDescendants } from "@/lib/services/engine/queries/filters";
import { toWorld, worldQueries } from "@/lib/services/engine/queries/world";
import { authorise } from "@/lib/services/shared/authorise";
import type { Caller } from "@/lib/services/shared/context";
import { parse } from "@/lib/services/shared/parse";
import type { Scope } from "@/sdk/src/protocol";
import { loadProfiles } from "./profiles";

type Working = Pick<RunRecord, "id" | "agent" | "labels" | "ancestorIds" | "ancestorAgents" | "inFlight"> & {
  attached: boolean;
};

function groupBy(working: Working[], keysOf: (run: Working) => string[]): Map<string, Working[]> {
  const groups = new Map<string, Working[]>();
  for (const run of working)
    for (const key of keysOf(run)) (groups.get(key) ?? groups.set(key, []).get(key))?.push(run);
  return groups;
}

/**
 * The runs that have a worker. A run with no effect in flight matters to a forecast only through its agent, so one row
 * stands for all such runs that the scopes cannot tell apart. An attached run stops at once unless it has an open effect.
 */
function workingRuns(scopes: Scope[]): JsonSql<Working[]> {
  const namedIds = scopes.flatMap((wanted) => ("runIds" in wanted ? wanted.runIds : []));
  const labels = scopes.some((wanted) => "labels" in wanted) ? sql`labels` : sql`'{}'::jsonb`;
  return jsonRows(sql`
    select id, agent, labels, ancestor_ids as "ancestorIds", ancestor_agents as "ancestorAgents", in_flight as "inFlight",
      false as attached
    from ${runs}
    where ${isOwned} and id in (
      select id from ${runs} where ${withDescendants(namedIds)}
      union select id from ${runs} where worker_id is not null and in_flight -> 0 ->> 'kind' = 'effect')
    union all
    select id, agent, labels, ancestor_ids, ancestor_agents, in_flight, true
    from ${runs} where ${isAttached} and status in ('running', 'pausing') and in_flight <> '[]'
    union all
    select gen_random_uuid(), agent, alike.labels, '{}', ancestor_agents, '[]', false
    from (select distinct agent, ${labels} as labels, ancestor_agents from ${runs} where ${isOwned}) alike`);
}

/** A hold on an effect begins by stopping only the runs that have it in flight. */
function isAtEffect({ inFlight }: Working, effect: string | undefined): boolean {
  return (
    effect === undefined || inFlight.some(({ kind, label, key }) => kind === "effect" && (label ?? key) === effect)
  );
}

/** One forecast for each scope, in order, from one read: a page asks once for all its Pause buttons. */
export async function forecastScopes(caller: Caller, given: unknown): Promise<{ items: (Forecast | null)[] }> {
  authorise(caller, "read");
  const { scopes } = parse(trustOperations.forecastScopes.input, given);
  const { orm } = caller.db;
  const found = await readTogether(orm, { ...worldQueries(sql`false`), working: workingRuns(scopes) });
  const world = toWorld(found);
  await loadProfiles(caller, new Set(found.working.map(({ agent }) => agent)));

  const families = groupBy(found.working, ({ id, ancestorIds }) => [id, ...ancestorIds]);
  const coveredBy = (wanted: Scope): Working[] =>
    "runIds" in wanted
      ? [...new Set(wanted.runIds.flatMap((id) => families.get(id) ?? []))]
      : found.working.filter((run) => inScope(wanted, run) && isAtEffect(run, effectOf(wanted)));
  const forecastOf = (wanted: Scope): Forecast | null => {
    const each = [...groupBy(coveredBy(wanted), ({ agent }) => [agent])].flatMap(([agent, own]) => {
      const profile = caller.forecastProfiles.get(agent)?.profile;
      return [...new Set(own.map(({ attached }) => attached))].map((attached) => {
        const inFlight = own.flatMap((run) => (run.attached === attached ? run.inFlight : []));
        return forecastPause(
          inFlight,
          attached ? forAttachedRuns(profile) : profile,
          world.settingsOf(agent),
          world.now,
        );
      });
    });
    return combineForecasts(each, world.targetMs);
  };
  return { items: scopes.map(forecastOf) };
}
