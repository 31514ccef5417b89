import type { Command } from "commander";
import { labelOption } from "@/attach/options/label";
import type { Labels, Scope } from "@/sdk/src/protocol";
import type { Api } from "@/server/shared/api-client";
import { onlyOnce } from "./arguments";
import { usageError } from "./command";
import { resolveRunIds, spellAgent, spellEffect, spellLabels } from "./lookup";

export interface Selection {
  agent?: string | undefined;
  label?: Labels | undefined;
  effect?: string | undefined;
  all?: boolean;
  allProjects?: boolean;
}

/** `pause` and `resume` choose runs with the same options, so that one undoes the other. */
export function withSelection(command: Command): Command {
  return command
    .argument("[runs...]", "run ids, or their first 8 characters")
    .option("--agent <name>", "the runs of this agent", onlyOnce)
    .addOption(labelOption("the runs that have this label"))
    .option("--effect <name>", "only this effect: each run pauses when it gets there", onlyOnce)
    .option("--all", "every run of the project")
    .option("--all-projects", "every run of every project");
}

/** Undefined if none of the three is given. */
export function joinedScope({ agent, label, effect }: Selection): Scope | undefined {
  const scope = { ...(agent && { agent }), ...(label && { labels: label }), ...(effect && { effect }) };
  return Object.keys(scope).length > 0 ? (scope as Scope) : undefined;
}

/** Undefined if nothing was chosen. */
export async function scopeOf(
  api: Api,
  runs: string[],
  { agent, label, effect, all, allProjects }: Selection,
  findAgent = spellAgent,
): Promise<Scope | undefined> {
  // A script's unset variable must not widen a hold from one effect to whole runs, or from one agent to all.
  for (const [flag, name] of Object.entries({ agent, effect }))
    if (name?.trim() === "") throw usageError(`--${flag} needs a name.`);
  const isJoined = Boolean(agent || label || effect);
  if ([runs.length > 0, isJoined, all, allProjects].filter(Boolean).length > 1) {
    throw usageError(
      "Choose the runs in one way only: by id, with --all, with --all-projects, or with any of --agent, --label and --effect.",
    );
  }
  if (isJoined) {
    return joinedScope({
      agent: agent && (await findAgent(api, agent)),
      label: label && (await spellLabels(api, label)),
      effect: effect && (await spellEffect(api, effect)),
    });
  }
  if (all) return { all: true };
  if (allProjects) return { allProjects: true };
  return runs.length > 0 ? { runIds: await resolveRunIds(api, runs) } : undefined;
}
