import type { Command } from "commander";
import { labelOption } from "@/attach/options/label";
import type { Labels, Scope } from "@/sdk/src/protocol";
import type { Api } from "@/server/shared/api-client";
import { onlyOnce } from "./arguments";
import { usageError } from "./command";
import { resolveRunIds, spellAgent, spellLabels } from "./lookup";

export interface Selection {
  agent?: string;
  label?: Labels;
  all?: boolean;
  allProjects?: boolean;
}

/** `pause` and `resume` choose runs with the same options, so that one undoes the other. */
export function withSelection(command: Command): Command {
  return command
    .argument("[runs...]", "run ids, or their first 8 characters")
    .option("--agent <name>", "the runs of this agent", onlyOnce)
    .addOption(labelOption("the runs that have this label"))
    .option("--all", "every run of the project")
    .option("--all-projects", "every run of every project");
}

/** Undefined if nothing was chosen. */
export async function scopeOf(
  api: Api,
  runs: string[],
  { agent, label, all, allProjects }: Selection,
  findAgent = spellAgent,
): Promise<Scope | undefined> {
  if ([runs.length > 0, agent, label, all, allProjects].filter(Boolean).length > 1) {
    throw usageError("Choose the runs in one way only: by id, or with --agent, --label, --all or --all-projects.");
  }
  if (agent) return { agent: await findAgent(api, agent) };
  if (label) return { labels: await spellLabels(api, label) };
  if (all) return { all: true };
  if (allProjects) return { allProjects: true };
  return runs.length > 0 ? { runIds: await resolveRunIds(api, runs) } : undefined;
}
