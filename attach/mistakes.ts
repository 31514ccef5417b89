import type { Command } from "commander";

/**
 * Commander exits 1 on a mistake. To a script that means a bad outcome, and to a coding agent it means that the tool may
 * run, so this makes it 2. An added command does not inherit the override.
 */
export function exitTwoOnMistakes(command: Command): void {
  command.exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : 2));
  for (const subcommand of command.commands) exitTwoOnMistakes(subcommand);
}
