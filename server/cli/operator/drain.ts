import { setTimeout } from "node:timers/promises";
import { totalOf } from "@/lib/domain/engine/model/budget";
import { describeAttachedShare, describeUnfinishedDrain } from "@/lib/domain/engine/views/attached-words";
import { describeOverrun, describeTimeToStop } from "@/lib/domain/engine/views/hold-time";
import { describeProgress } from "@/lib/domain/engine/views/hold-words";
import { explainEmptyHold, waysOfHold } from "@/lib/domain/engine/ways/hold-ways";
import { waysOfRun } from "@/lib/domain/engine/ways/run-ways";
import { isOffered } from "@/lib/domain/engine/ways/way";
import { formatDuration, shortId } from "@/lib/domain/shared/format";
import type { Hold, RunSummary } from "@/sdk/src/protocol";
import type { Api } from "@/server/shared/api-client";
import { commandIn, type Session } from "./command";
import { type InProject, partLines } from "./coverage";
import { everyRun } from "./lookup";
import { type Line, toned } from "./terminal";
import { activityOf, runLines, section } from "./words";

const POLL_MS = 200;

export interface Drain {
  outcome: "paused" | "over_budget" | "blocked" | "in_doubt" | "released";
  /** From the request for the hold until the last run stopped, or until the command stopped watching. */
  elapsedMs: number;
  hold: Hold;
  /**
   * The runs that are still pausing, are blocked or in doubt, or stopped late or not cleanly. The hold's `criticalRun`
   * comes first.
   */
  runs: InProject<RunSummary>[];
}

/** The run's latest pause, unless the run had already stopped before this hold was placed. */
function pauseUnder(hold: Hold, { pause }: RunSummary): RunSummary["pause"] {
  return pause?.stoppedAt && pause.stoppedAt < hold.createdAt ? null : pause;
}

/** Runs keep coming to a held effect, and the drain is over once those that were at it have stopped. */
function stillPausing({ scope, stoppedAt, counts }: Hold): number {
  return "effect" in scope && stoppedAt !== null ? 0 : counts.pausing;
}

export function judge(hold: Hold, covered: InProject<RunSummary>[], watchedMs: number): Drain {
  const { blocked, released } = hold.counts;
  const pausing = stillPausing(hold);
  const needsAttention = (run: RunSummary): boolean => {
    const pause = pauseUnder(hold, run);
    const isUnsettled = run.status === "pausing" || run.status === "blocked" || run.doubts.length > 0;
    return isUnsettled || pause?.overdue === true || pause?.clean === false;
  };
  const isCritical = ({ id }: RunSummary) => Number(id === hold.criticalRun?.runId);
  const runs = covered.filter(needsAttention).sort((a, b) => isCritical(b) - isCritical(a));
  const stoppedMs = hold.stoppedAt && Date.parse(hold.stoppedAt) - Date.parse(hold.requestedAt);
  const elapsedMs = pausing === 0 && typeof stoppedMs === "number" ? stoppedMs : Math.round(watchedMs);
  const facts = { elapsedMs, hold, runs };
  // A hold on runs that have all finished let none of them go by ending. Any other hold would have stopped new runs.
  const wasReleased = hold.releasedAt !== null && !("runIds" in hold.scope && hold.counts.total === 0);
  const hasReleasedPart = hold.parts?.some(({ releasedAt }) => releasedAt !== null);
  if (wasReleased || hasReleasedPart || hold.runsPerSecond !== null || released > 0)
    return { outcome: "released", ...facts };
  if (pausing > 0 || hold.overBudget > 0) return { outcome: "over_budget", ...facts };
  if (blocked > 0) return { outcome: "blocked", ...facts };
  return { outcome: hold.inDoubt > 0 ? "in_doubt" : "paused", ...facts };
}

function describeTime({ criticalRun, budget, overBudget }: Hold, elapsedMs: number): string {
  return describeTimeToStop(elapsedMs, totalOf(criticalRun?.budget ?? budget), overBudget > 0);
}

/** A list of runs is of one project, so under a hold on all projects each part is asked for its own. */
async function listInParts(
  api: Api,
  parts: Hold["parts"],
  list: (api: Api) => Promise<RunSummary[]>,
): Promise<InProject<RunSummary>[]> {
  if (!parts) return list(api);
  const lists: InProject<RunSummary>[][] = [];
  for (const { project } of parts) lists.push((await list(api.in(project))).map((run) => ({ ...run, project })));
  return lists.flat();
}

const STRAGGLERS_SHOWN = 10;

function stragglersOf(api: Api, { id: holdId, parts }: Hold): Promise<InProject<RunSummary>[]> {
  // Each of these parts has at least one, so no more of them are needed to fill the screen.
  const draining = parts?.filter(({ counts }) => counts.pausing > 0).slice(0, STRAGGLERS_SHOWN);
  const query = { holdId, status: "pausing", limit: STRAGGLERS_SHOWN };
  return listInParts(api, draining, async (part) => (await part.call("listRuns", query)).items);
}

/** Shows the hold's progress until every run has stopped, the budget is spent, or somebody releases the hold. */
export async function watchDrain({ api, progress }: Session, placed: Hold, requestedAt: number): Promise<Drain> {
  let hold = placed;
  // This is measured before each request is sent, so that a slow answer is never mistaken for a slow pause.
  let watchedMs = 0;
  const isDraining = (): boolean =>
    stillPausing(hold) > 0 && hold.releasedAt === null && !hold.overdue && watchedMs <= totalOf(hold.budget);
  while (isDraining()) {
    const stragglers = await stragglersOf(api, hold);
    const share = describeProgress(hold, false);
    const clock = describeTime(hold, performance.now() - requestedAt);
    progress.show([toned("warn", `${share} · ${clock}`), ...runLines(stragglers, hold.counts.pausing)], share);
    await setTimeout(POLL_MS);
    watchedMs = performance.now() - requestedAt;
    hold = await api.call("getHold", { holdId: hold.id });
  }
  return judge(hold, await listInParts(api, hold.parts, (part) => everyRun(part, { holdId: hold.id })), watchedMs);
}

function problemOf(run: RunSummary): string {
  const { status, pause } = run;
  if (status === "pausing" || status === "blocked" || run.doubts.length > 0 || !pause) return activityOf(run);
  if (pause.overdue) return `took ${formatDuration(pause.totalMs)} of ${formatDuration(totalOf(pause.budget))}`;
  return describeUnfinishedDrain(pause) ?? `did not stop cleanly: ${pause.outcome?.replace("_", " ")}`;
}

/** `reach` says which projects the counts are of, if that needs saying. */
export function drainLines(
  { outcome, elapsedMs, hold, runs }: Drain,
  { api, linkTo }: Session,
  reach?: string,
): Line[] {
  const pageIn = (project?: string) => linkTo(`/holds/${hold.id}`, project);
  if (outcome === "released") {
    return [
      toned(
        "bad",
        `Not paused: ${hold.releasedBy?.name ?? "somebody"} released runs from the hold before all had stopped.`,
      ),
      pageIn(),
    ];
  }
  const { total, blocked, finished } = hold.counts;
  const headline = [
    describeProgress(hold, false),
    reach,
    blocked > 0 && !("effect" in hold.scope) && `${blocked} blocked`,
    finished > 0 && `${finished} finished while this hold stood`,
    total + finished > 0 && describeTime(hold, elapsedMs),
    outcome === "over_budget" && hold.overBudget === 0 && "over budget",
  ];
  const abortable = runs.filter((run) => isOffered(waysOfRun(run).abortEffects));
  const giveUp = abortable.every(({ session }) => session) ? "stop waiting for" : "abort";
  const attachedShare = describeAttachedShare(hold.counts.attached, total);
  const choices =
    stillPausing(hold) > 0
      ? `${"effect" in hold.scope ? "These runs can start no new effect" : "No new effect can start"}. Either wait, or ${abortable.length > 0 ? `${giveUp} the effects or ` : ""}kill the runs at`
      : "See what happened at";
  const until = hold.endsAt ? `until ${hold.endsAt}, or ` : "until ";
  const outlook = "runIds" in hold.scope && explainEmptyHold(hold);
  const stands = hold.locked ? `The locked hold stands ${until}an admin runs` : `The hold stands ${until}you run`;
  const release = `${outlook ? "To release it now, run" : stands}: ${commandIn(api, `resume --hold ${shortId(hold.id)}`)}`;
  // A hold's page lists the runs of one project.
  const pages = [...new Set(runs.map(({ project }) => pageIn(project)))];
  const overrun = describeOverrun(hold, hold.criticalRun, hold.overBudget);
  return [
    ...(overrun ? [toned("bad", overrun)] : []),
    toned(outcome === "paused" ? "good" : "bad", headline.filter(Boolean).join(" · ")),
    ...(attachedShare ? [attachedShare] : []),
    ...runLines(runs, runs.length, problemOf),
    ...section(partLines(hold)),
    ...section([
      ...(runs.length > 0 ? [`${choices} ${pages.join(" and ")}`] : []),
      ...(outlook ? [outlook] : []),
      ...(isOffered(waysOfHold(hold).release) ? [release] : []),
    ]),
  ];
}
