import { Command, Option } from "commander";
import { credentialsOption } from "@/attach/credentials";
import { reportingErrors, withChangeOptions } from "@/attach/files/options";
import type { InstallOptions } from "./install";
import { type ProgramName, programTitles, waitSeconds } from "./programs/names";

function withHookOptions(command: Command, agent: string | undefined, wait: number): Command {
  return command
    .option("--agent <name>", `the agent's name in Pausepoint${agent ? "" : " (default: the program's)"}`, agent)
    .option("--wait <seconds>", "how long to hold a tool before denying it", String(wait))
    .option(
      "--read-only <tools>",
      "more tools that change nothing, and pass without asking. Separate them with commas. * matches any text",
      (tools, earlier: string[] = []) => [...earlier, tools],
    )
    .addOption(credentialsOption);
}

/** The launcher normally starts the hook before this is loaded. Without an action, any other way here would let a tool run. */
export const hookCommand = withHookOptions(new Command("hook"), undefined, waitSeconds.byDefault)
  .description("answer one hook event of a coding agent. `pausepoint attach` installs it")
  .argument("<program>", Object.keys(programTitles).join(" or "))
  .action(async () => (await import("./hook/run")).runHook(process.argv.slice(process.argv.indexOf("hook") + 1)));

const CHANGE_OPTIONS = ["undo", "yes", "dryRun", "agent", "wait", "readOnly", "credentials"];

function attachCommandFor(name: ProgramName): Command {
  const title = programTitles[name];
  const command = new Command(name).description(`install the hook that stops ${title}'s tools while it is paused`);
  return withChangeOptions(withHookOptions(command, name, waitSeconds.installed))
    .addOption(
      new Option("--scope <scope>", "whose settings to change: yours, or this folder's")
        .choices(["user", "project"])
        .default("user"),
    )
    .option("--undo", "remove the hook")
    .addOption(
      new Option("--check", `change nothing, and prove that the hook fires and blocks, by running ${title}`).conflicts(
        CHANGE_OPTIONS,
      ),
    )
    .action((options: InstallOptions & { undo?: boolean; check?: boolean }) =>
      reportingErrors(async () => {
        if (options.check) return (await import("./check/check")).check(name);
        const { install, uninstall } = await import("./install");
        return (options.undo ? uninstall : install)(name, options);
      }),
    );
}

export const attachProgramCommands = (Object.keys(programTitles) as ProgramName[]).map(attachCommandFor);
