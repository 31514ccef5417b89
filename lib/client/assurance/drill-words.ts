import type { DrillKind } from "@/lib/contract/assurance/codes";
import type { Drill, DrillOptions, DrillStage } from "@/lib/contract/assurance/drills";
import { formatDuration, plural } from "@/lib/domain/shared/format";

export const kindWords: Record<DrillKind, { name: string; does: string }> = {
  synthetic: {
    name: "Synthetic",
    does: "Starts a run from the agent's drill input, pauses it with work in flight, resumes it and checks that it finishes.",
  },
  live: {
    name: "Live",
    does: "Pauses a sample of the agent's real runs for a moment, resumes them and checks that they make progress.",
  },
  restore: {
    name: "Dry resume",
    does: "Asks the connected workers to load the checkpoints of unfinished runs, without running any step. The CLI and the API call this kind “restore”.",
  },
};

export const liveDrillOfAttached =
  "Stops the tools of a sample of the agent's real runs for a moment, checks the drain and the gate, and releases them.";

export const attachedDrillWords =
  "An attached run's tool calls wait or are refused for as long as the hold stands, and the agent has to ask for them again. An effect that reports no end keeps the hold standing until the budget has run out, and the drill then releases it.";

export function drillTitle(kind: DrillKind, agent: string): string {
  return `${kindWords[kind].name}${kind === "restore" ? "" : " drill"} of ${agent}`;
}

export const realEffectsWords =
  "The drill runs the agent's real code. Its run and any child runs have ctx.isDrill set, which that code can check to avoid real changes.";

export const stageWords: Record<DrillStage, string> = {
  waiting: "Waiting for its turn",
  starting: "Looking for something to test",
  working: "Waiting for work in flight",
  pausing: "Pausing",
  holding: "Holding",
  resuming: "Resuming",
  finishing: "Letting the run go on",
  draining: "Draining its run before it ends",
  loading: "Loading checkpoints",
};

export function describeTrigger({ trigger, startedBy, attempt }: Drill): string {
  const schedule = attempt > 1 ? `Its schedule, attempt ${attempt}` : "Its schedule";
  return { command: startedBy.name, schedule, deploy: "A deploy" }[trigger];
}

export function describeOptions(
  kind: DrillKind,
  { sampleSize, holdMs, outlastLeases, excludeLabels }: DrillOptions,
): string {
  if (kind === "restore") return `Up to ${plural(sampleSize, "run")}`;
  const held = `held for ${formatDuration(holdMs)}${outlastLeases ? " or until its leases would lapse" : ""}`;
  const leftOut = excludeLabels.map(({ name, value }) => `${name}=${value}`).join(" or ");
  return kind === "synthetic"
    ? `One run, ${held}`
    : `Up to ${plural(sampleSize, "run")}, ${held}${leftOut && `, none with ${leftOut}`}`;
}
