/** The options that say what a drill does, whether it runs now or on a schedule. */
import type { Command } from "commander";
import { type DrillKind, drillKinds } from "@/lib/contract/assurance/codes";
import type { DrillOptions } from "@/lib/contract/assurance/drills";
import { choiceOption, durationMs, labelPair, wholeNumber } from "./arguments";

export interface DrillFlags {
  kind: DrillKind;
  sampleSize?: number;
  hold?: number;
  outlastLeases?: boolean;
  excludeLabel?: DrillOptions["excludeLabels"];
}

function addExclusion(pair: string, earlier: DrillOptions["excludeLabels"] = []): DrillOptions["excludeLabels"] {
  return [...earlier, labelPair(pair)];
}

export function withDrillFlags(command: Command): Command {
  return command
    .addOption(
      choiceOption(
        "--kind <kind>",
        "synthetic pauses a run that it starts from the agent's drill input; live pauses real runs, and is the only kind for an attached agent; restore is a dry resume, which only loads stored checkpoints",
        drillKinds,
      ).default("synthetic"),
    )
    .option("--sample-size <runs>", "the most runs that a live drill or a dry resume tests", wholeNumber)
    .option("--hold <duration>", "how long the runs stay paused, such as 5s", durationMs)
    .option("--outlast-leases", "keep a synthetic drill's run paused for longer than its leases last")
    .option(
      "--exclude-label <name=value>",
      "leave these runs out of a live drill; repeat it for several",
      addExclusion,
    );
}

export function drillFieldsOf({ kind, sampleSize, hold, outlastLeases, excludeLabel }: DrillFlags) {
  return { kind, sampleSize, holdMs: hold, outlastLeases, excludeLabels: excludeLabel };
}
