import { setTimeout } from "node:timers/promises";
import { totalOf } from "@/lib/domain/engine/model/budget";
import { describeOverrun, describeTimeToStop } from "@/lib/domain/engine/views/hold-time";
import { describeProgress } from "@/lib/domain/engine/views/hold-words";
import { explainEmptyHold, waysOfHold } from "@/lib/domain/engine/ways/hold-ways";
import { waysOfRun } from "@/lib/domain/engine/ways/run-ways";
import { isOffered } from "@/lib/domain/engine/ways/way";
import { formatDuration, shortId } from "@/lib/domain/shared/format";
import type { Hold, RunSummary } from "@/sdk/src/protocol";
import type { Session } from "./command";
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
  runs: RunSummary[];
}

/** The run's latest pause, unless the run had already stopped before this hold was placed. */
function pauseUnder(hold: Hold, { pause }: RunSummary): RunSummary["pause"] {
  return pause?.stoppedAt && pause.stoppedAt < hold.createdAt ? null : pause;
}

export function judge(hold: Hold, covered: RunSummary[], watchedMs: number): Drain {
  const { pausing, blocked, released } = hold.counts;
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
  if (wasReleased || hold.runsPerSecond !== null || released > 0) return { outcome: "released", ...facts };
  if (pausing > 0 || hold.overBudget > 0) return { outcome: "over_budget", ...facts };
  if (blocked > 0) return { outcome: "blocked", ...facts };
  return { outcome: hold.inDoubt > 0 ? "in_doubt" : "paused", ...facts };
}

function describeTime({ criticalRun, budget, overBudget }: Hold, elapsedMs: number): string {
  return describeTimeToStop(elapsedMs, totalOf(criticalRun?.budget ?? budget), overBudget > 0);
}

/** Shows the hold's progress until every run has stopped, the budget is spent, or somebody releases the hold. */
export async function watchDrain({ api, progress }: Session, placed: Hold, requestedAt: number): Promise<Drain> {
  let hold = placed;
  // This is measured before each request is sent, so that a slow answer is never mistaken for a slow pause.
  let watchedMs = 0;
  const isDraining = (): boolean =>
    hold.counts.pausing > 0 && hold.releasedAt === null && !hold.overdue && watchedMs <= totalOf(hold.budget);
  while (isDraining()) {
    const { items } = await api.call("listRuns", { holdId: hold.id, status: "pausing", limit: 10 });
    const share = describeProgress(hold, false);
    const clock = describeTime(hold, performance.now() - requestedAt);
    progress.show([toned("warn", `${share} · ${clock}`), ...runLines(items, hold.counts.pausing)], share);
    await setTimeout(POLL_MS);
    watchedMs = performance.now() - requestedAt;
    hold = await api.call("getHold", { holdId: hold.id });
  }
  return judge(hold, await everyRun(api, { holdId: hold.id }), watchedMs);
}

function problemOf(run: RunSummary): string {
  const { status, pause } = run;
  if (status === "pausing" || status === "blocked" || run.doubts.length > 0 || !pause) return activityOf(run);
  if (pause.overdue) return `took ${formatDuration(pause.totalMs)} of ${formatDuration(totalOf(pause.budget))}`;
  return `did not stop cleanly: ${pause.outcome?.replace("_", " ")}`;
}

export function drainLines({ outcome, elapsedMs, hold, runs }: Drain, url: string): Line[] {
  const page = `${url}/holds/${hold.id}`;
  if (outcome === "released") {
    return [
      toned(
        "bad",
        `Not paused: ${hold.releasedBy?.name ?? "somebody"} released runs from the hold before all had stopped.`,
      ),
      page,
    ];
  }
  const { total, pausing, blocked, finished } = hold.counts;
  const headline = [
    describeProgress(hold, false),
    blocked > 0 && `${blocked} blocked`,
    finished > 0 && `${finished} finished while this hold stood`,
    total + finished > 0 && describeTime(hold, elapsedMs),
    outcome === "over_budget" && hold.overBudget === 0 && "over budget",
  ];
  const canAbort = runs.some((run) => isOffered(waysOfRun(run).abortEffects));
  const choices =
    pausing > 0
      ? `No new effect can start. Either wait, or ${canAbort ? "abort the effects or " : ""}kill the runs at`
      : "See what happened at";
  const until = hold.endsAt ? `until ${hold.endsAt}, or ` : "until ";
  const outlook = "runIds" in hold.scope && explainEmptyHold(hold);
  const release = `${outlook ? "To release it now, run" : `The hold stands ${until}you run`}: pausepoint resume --hold ${shortId(hold.id)}`;
  const overrun = describeOverrun(hold, hold.criticalRun, hold.overBudget);
  return [
    ...(overrun ? [toned("bad", overrun)] : []),
    toned(outcome === "paused" ? "good" : "bad", headline.filter(Boolean).join(" · ")),
    ...runLines(runs, runs.length, problemOf),
    ...section([
      ...(runs.length > 0 ? [`${choices} ${page}`] : []),
      ...(outlook ? [outlook] : []),
      ...(isOffered(waysOfHold(hold).release) ? [release] : []),
    ]),
  ];
}
