import { Command } from "commander";
import { attachCommands } from "@/attach/commands";
import { exitTwoOnMistakes } from "@/attach/mistakes";
import { StartError } from "@/lib/start-error";
import manifest from "@/package.json" with { type: "json" };
import { auditCommand } from "./admin/audit";
import { backupCommand, restoreCommand } from "./admin/backup";
import { resetPasswordCommand } from "./admin/reset-password";
import { upgradeCommand } from "./admin/upgrade";
import { operatorCommands } from "./operator";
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

exitTwoOnMistakes(program);

try {
  await program.parseAsync();
} catch (error) {
  console.error(error instanceof StartError ? error.message : error);
  process.exit(1);
}
