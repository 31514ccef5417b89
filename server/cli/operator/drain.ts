import { setTimeout } from "node:timers/promises";
import { formatDuration, formatStopwatch, shortId } from "@/lib/client/format";
import { describeProgress } from "@/lib/client/hold-words";
import { totalOf } from "@/lib/domain/budget";
import type { Hold, RunSummary } from "@/sdk/src/protocol/api";
import type { Session } from "./command";
import { everyRun, getPage } from "./lookup";
import { type Line, toned } from "./terminal";
import { activityOf, runLines, section } from "./words";

const POLL_MS = 200;

export interface Drain {
  outcome: "paused" | "over_budget" | "blocked" | "released";
  /** From the hold until the last run stopped, or until the command stopped watching. */
  elapsedMs: number;
  hold: Hold;
  /** Those that are still pausing, are blocked, or stopped late or not cleanly. */
  runs: RunSummary[];
}

/** Its latest pause, unless that had ended before the hold came. */
function pauseUnder(hold: Hold, { pause }: RunSummary): RunSummary["pause"] {
  return pause?.stoppedAt && pause.stoppedAt < hold.createdAt ? null : pause;
}

/**
 * A hold is `overdue` only while a late run is still pausing, so one that stopped late between two looks is found from
 * the runs themselves. Each run is judged by its own budget.
 */
export function judge(hold: Hold, covered: RunSummary[], watchedMs: number): Drain {
  const { pausing, blocked, released } = hold.counts;
  const isLate = (run: RunSummary): boolean => pauseUnder(hold, run)?.overdue === true;
  const isTroubled = (run: RunSummary): boolean =>
    run.status === "pausing" || run.status === "blocked" || isLate(run) || pauseUnder(hold, run)?.clean === false;
  const stoppedMs = hold.stoppedAt && Date.parse(hold.stoppedAt) - Date.parse(hold.createdAt);
  const elapsedMs = pausing === 0 && typeof stoppedMs === "number" ? stoppedMs : Math.round(watchedMs);
  const facts = { elapsedMs, hold, runs: covered.filter(isTroubled) };
  if (hold.releasedAt !== null || hold.runsPerSecond !== null || released > 0) return { outcome: "released", ...facts };
  if (pausing > 0 || covered.some(isLate)) return { outcome: "over_budget", ...facts };
  return { outcome: blocked > 0 ? "blocked" : "paused", ...facts };
}

/** Watches until every run has stopped, the budget is spent, or somebody lets the runs go. */
export async function watchDrain({ api, progress }: Session, placed: Hold, placedAt: number): Promise<Drain> {
  let hold = placed;
  // Taken before each look, so that a slow answer is never mistaken for a slow pause.
  let watchedMs = 0;
  const isDraining = (): boolean =>
    hold.counts.pausing > 0 && hold.releasedAt === null && !hold.overdue && watchedMs <= totalOf(hold.budget);
  while (isDraining()) {
    const { items } = await getPage<RunSummary>(api, "/runs", { holdId: hold.id, status: "pausing", limit: 10 });
    const share = describeProgress(hold, false);
    const clock = `${formatStopwatch(performance.now() - placedAt)} of ${formatDuration(totalOf(hold.budget))}`;
    progress.show([toned("warn", `${share} · ${clock}`), ...runLines(items, hold.counts.pausing)], share);
    await setTimeout(POLL_MS);
    watchedMs = performance.now() - placedAt;
    hold = await api.get<Hold>(`/holds/${hold.id}`);
  }
  return judge(hold, await everyRun(api, { holdId: hold.id }), watchedMs);
}

function troubleOf(run: RunSummary): string {
  const { status, pause } = run;
  if (status === "pausing" || status === "blocked" || !pause) return activityOf(run);
  if (pause.overdue) return `took ${formatDuration(pause.totalMs)} of ${formatDuration(totalOf(pause.budget))}`;
  return `not clean: ${pause.outcome?.replace("_", " ")}`;
}

export function drainLines({ outcome, elapsedMs, hold, runs }: Drain, url: string): Line[] {
  const page = `${url}/holds/${hold.id}`;
  if (outcome === "released") {
    return [
      toned("bad", `Not paused: ${hold.releasedBy?.name ?? "somebody"} let runs out of the hold meanwhile.`),
      page,
    ];
  }
  const { total, pausing, blocked, finished } = hold.counts;
  const headline = [
    describeProgress(hold, false),
    blocked > 0 && `${blocked} blocked`,
    finished > 0 && `${finished} ended meanwhile`,
    total + finished > 0 && `${formatDuration(elapsedMs)} of ${formatDuration(totalOf(hold.budget))}`,
    outcome === "over_budget" && "over budget",
  ];
  const choices = pausing > 0 ? "No new effect can start. Wait, abort the effects or kill" : "See what happened";
  const until = hold.endsAt ? `until ${hold.endsAt}, or ` : "until ";
  return [
    toned(outcome === "paused" ? "good" : "bad", headline.filter(Boolean).join(" · ")),
    ...runLines(runs, runs.length, troubleOf),
    ...section([
      ...(runs.length > 0 ? [`${choices}: ${page}`] : []),
      `The hold stands ${until}you run: pausepoint resume --hold ${shortId(hold.id)}`,
    ]),
  ];
}
