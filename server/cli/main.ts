import { Command } from "commander";
import { attachCommands } from "@/attach/commands";
import { StartError } from "@/lib/start-error";
import manifest from "@/package.json" with { type: "json" };
import { auditCommand } from "./admin/audit";
import { backupCommand, restoreCommand } from "./admin/backup";
import { resetPasswordCommand } from "./admin/reset-password";
import { upgradeCommand } from "./admin/upgrade";
import { operatorCommands } from "./operator";
import { exitCodes } from "./operator/command";
import { demoCommand, serveCommand } from "./start";

// A command imports what it needs inside its action, so that no command pays for loading another's.
const program = new Command("pausepoint")
  .description(manifest.description)
  .version(manifest.version)
  .addCommand(serveCommand)
  .addCommand(auditCommand)
  .addCommand(resetPasswordCommand)
  .addCommand(upgradeCommand)
  .addCommand(backupCommand)
  .addCommand(restoreCommand)
  .addCommand(demoCommand);
for (const command of [...operatorCommands, ...attachCommands]) program.addCommand(command);

/** Commander exits 1 on a mistake, which here means a bad outcome. An added command does not inherit the override. */
function setExitCodes(command: Command): void {
  command.exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? exitCodes.yes : exitCodes.error));
  for (const subcommand of command.commands) setExitCodes(subcommand);
}
setExitCodes(program);

try {
  await program.parseAsync();
} catch (error) {
  console.error(error instanceof StartError ? error.message : error);
  process.exit(1);
}
