/** What still keeps runs from going on after a `resume`. */
import { effectOf } from "@/lib/domain/engine/model/scope";
import { plural, shortId } from "@/lib/domain/shared/format";
import { pairsOf } from "@/lib/domain/shared/labels";
import type { Hold, RunSummary, Scope } from "@/sdk/src/protocol";
import type { Api } from "@/server/shared/api-client";
import { commandIn, type Session } from "./command";
import { type InProject, projectNames } from "./coverage";
import { everyRun, type RunQuery, standingHolds } from "./lookup";
import type { Line } from "./terminal";
import { holdLines, runLines, section } from "./words";

interface Remaining {
  holds: InProject<Hold>[];
  runs: InProject<RunSummary>[];
}

export function filterOf(scope: Scope): RunQuery {
  if ("runIds" in scope) return { ids: scope.runIds };
  return {
    ...("agent" in scope && { agent: scope.agent }),
    ...("labels" in scope && { label: pairsOf(scope.labels) }),
  };
}

/** Ask before the release. Afterwards nothing tells these runs from others that have nothing to do with the effect. */
export async function runsWaitingAtEffect(api: Api, holds: Hold[]): Promise<Set<string>> {
  const ids = new Set<string>();
  for (const { id: holdId, scope } of holds)
    if ("effect" in scope) for (const run of await everyRun(api, { holdId })) ids.add(run.id);
  return ids;
}

async function remainingIn(api: Api, scope: Scope, released: Hold[], waitingIds: Set<string>): Promise<Remaining> {
  const others = (await standingHolds(api)).filter(({ id }) => !released.some((hold) => hold.id === id));
  const status = others.length > 0 ? "pausing,paused,blocked" : "blocked";
  const sameEffect = others.filter((hold) => "effect" in scope && effectOf(hold.scope) === scope.effect);
  const isConcerned = (run: RunSummary) =>
    !("effect" in scope) || waitingIds.has(run.id) || sameEffect.some(({ id }) => run.holdIds.includes(id));
  const stopped = (await everyRun(api, { ...filterOf(scope), status })).filter(isConcerned);
  // A hold on all projects is named even if it has no run here yet, since `--all` is easily taken to have lifted it.
  // So is another hold on the same effect, which stops no run until one gets there.
  const isWider = (hold: Hold) => ("all" in scope && "allProjects" in hold.scope) || sameEffect.includes(hold);
  const holds = others.filter((hold) => isWider(hold) || stopped.some((run) => run.holdIds.includes(hold.id)));
  const runs = stopped.filter((run) => run.status === "blocked" || holds.some(({ id }) => run.holdIds.includes(id)));
  return { holds, runs };
}

/** The scope's runs that still cannot go on, and the holds that cover them, apart from those that were just released. */
export async function whatRemains(
  session: Session,
  scope: Scope,
  released: Hold[],
  waitingIds: Set<string>,
): Promise<Remaining> {
  if (!("allProjects" in scope)) return remainingIn(session.api, scope, released, waitingIds);
  const holds = new Map<string, InProject<Hold>>();
  const runs: Remaining["runs"][] = [];
  for (const project of await projectNames(session)) {
    const found = await remainingIn(session.api.in(project), scope, released, waitingIds);
    for (const hold of found.holds) holds.set(hold.id, hold.parts ? hold : { ...hold, project });
    runs.push(found.runs.map((run) => ({ ...run, project })));
  }
  return { holds: [...holds.values()], runs: runs.flat() };
}

export function remainingLines(api: Api, { holds, runs }: Remaining, runIds: string[] = []): Line[] {
  const command = ["resume", ...runIds.map(shortId), "--hold ID"].join(" ");
  const holdsByProject = [...new Set(holds.map(({ project }) => project))].flatMap((project) => {
    const advice = `To release one of these too: ${commandIn(project ? api.in(project) : api, command)}`;
    const lines = holdLines(holds.filter((hold) => hold.project === project));
    return section([...lines, advice], project && `In the project ${project}`);
  });
  return [...section(runLines(runs), `${plural(runs.length, "run")} cannot go on yet`), ...holdsByProject];
}
