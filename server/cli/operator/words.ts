import { statusHidesDoubt } from "@/lib/domain/engine/model/doubt";
import { describeScope } from "@/lib/domain/engine/model/scope";
import { formatLoop } from "@/lib/domain/engine/usage/words";
import { describeWaitingRepeats } from "@/lib/domain/engine/views/attached-words";
import { describePlacer, describeProgress, stageOf } from "@/lib/domain/engine/views/hold-words";
import { formatAge, formatCount, formatTime, plural, shortId } from "@/lib/domain/shared/format";
import {
  type DrainWait,
  describeError,
  type Hold,
  isFinished,
  type RunStatus,
  type RunSummary,
} from "@/sdk/src/protocol";
import { countedIn, type InProject } from "./coverage";
import { localZone } from "./local-time";
import { type Line, type Piece, type Tone, table, toned } from "./terminal";

const statusTones: Partial<Record<RunStatus, Tone>> = {
  running: "good",
  pausing: "warn",
  resuming: "warn",
  paused: "strong",
  blocked: "bad",
  failed: "bad",
  killed: "bad",
};

export function statusWord({ status, doubts, session, repeating }: RunSummary): Piece {
  const word = session && status === "paused" ? "tools paused" : status;
  if (statusHidesDoubt(status, doubts)) return toned("warn", `${word}, in doubt`);
  if (status === "running" && session?.waitingRepeats) return toned("warn", `${word}, repeat held`);
  if (status === "running" && repeating) return toned("warn", `${word}, repeating`);
  const tone = statusTones[status];
  return tone ? toned(tone, word) : word;
}

/** An agent's name, with the mark of an attached run or agent. */
export function markedName(agent: string, isAttached: boolean): string {
  return isAttached ? `${agent} (attached)` : agent;
}

export function ageOf(time: string): string {
  return formatAge(Date.now() - Date.parse(time));
}

/** A time in this machine's zone, which it names. */
export function localTime(at: string | number): string {
  return formatTime(at, localZone());
}

const drainWaits: Record<DrainWait, string> = {
  effects: "waiting on its effects",
  calls: "giving a call its grace period",
  untracked_code: "waiting on code outside any call or effect, which a pause cannot interrupt",
  clean_up: "running its clean-up",
  checkpoint: "storing its checkpoint",
  descendants: "waiting for its children to stop",
};

const waits = {
  sleep: "sleeping",
  message: "waiting for a message",
  child: "waiting for a child",
  retry: "waiting to retry",
};

/** What is wrong with a run, or else what it is doing. */
export function activityOf(run: RunSummary): string {
  if (run.status === "failed") return describeError(run.error);
  if (isFinished(run.status)) return run.doubts[0]?.message ?? "";
  const problem = run.blockers[0]?.message ?? run.overdue?.cause ?? run.saveError ?? describeWaitingRepeats(run);
  if (problem) return problem;
  if (run.status === "running" && run.repeating) return formatLoop(run.repeating);
  if (run.status === "pausing" && !run.pause?.waitingOn && !run.advancing && !run.session)
    return "not acknowledged by its worker";
  const [first, ...others] = run.inFlight;
  if (first)
    return `${first.kind} "${first.label ?? first.key}"${others.length > 0 ? ` and ${others.length} more` : ""}`;
  if (run.status === "pausing" && run.pause?.waitingOn) return drainWaits[run.pause.waitingOn];
  if (run.doubts[0]) return run.doubts[0].message;
  if (run.heldEffects > 0) return `${plural(run.heldEffects, "effect")} held at the gate`;
  if (run.status === "queued") return "waiting for a worker";
  return run.waitingFor && run.holdIds.length === 0 ? waits[run.waitingFor] : (run.progress?.note ?? "");
}

const RUNS_NAMED = 10;

/** The first few of `total` runs, each with what it waits on. */
export function runLines(runs: InProject<RunSummary>[], total = runs.length, describe = activityOf): Line[] {
  const named = runs.slice(0, RUNS_NAMED);
  const rows = named.map((run) => [
    ...(run.project ? [run.project] : []),
    shortId(run.id),
    markedName(run.agent, run.kind === "attached"),
    statusWord(run),
    describe(run),
  ]);
  const rest = total - named.length;
  return [...table([], rows, "  "), ...(rest > 0 ? [`  and ${formatCount(rest)} more`] : [])];
}

export function holdLines(holds: Hold[]): Line[] {
  const rows = holds.map((hold) => {
    const stage = stageOf(hold);
    const notes = [
      stage !== "paused" && stage !== "in doubt" && stage !== "late" && stage,
      stage !== "overdue" && hold.overBudget > 0 && `${formatCount(hold.overBudget)} over budget`,
      hold.locked && "locked",
    ];
    const progress = [describeProgress(hold, false, countedIn(hold)), ...notes].filter(Boolean).join(", ");
    const why = `${describePlacer(hold)}${hold.reason ? `: ${hold.reason}` : ""}`;
    const tone = stage === "overdue" || stage === "blocked" ? "bad" : stage === "paused" ? "strong" : "warn";
    return [shortId(hold.id), ageOf(hold.createdAt), toned(tone, progress), describeScope(hold.scope), why];
  });
  return table(["HOLD", "AGE", "STATE", "SCOPE", "BY"], rows);
}

/** A block of lines under a blank one, or nothing if it is empty. */
export function section(lines: Line[], heading?: string): Line[] {
  return lines.length === 0 ? [] : ["", ...(heading ? [toned("strong", heading)] : []), ...lines];
}
