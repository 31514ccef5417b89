import { Command } from "commander";
import { StartError } from "@/lib/start-error";
import manifest from "@/package.json" with { type: "json" };
import { auditCommand } from "./admin/audit";
import { resetPasswordCommand } from "./admin/reset-password";
import { backupCommand, restoreCommand } from "./backup";
import { demoCommand } from "./demo";
import { operatorCommands } from "./operator";
import { serveCommand } from "./serve";

// A command imports what it needs inside its action, so that no command pays for loading another's.
const program = new Command("pausepoint")
  .description(manifest.description)
  .version(manifest.version)
  .addCommand(serveCommand)
  .addCommand(auditCommand)
  .addCommand(resetPasswordCommand)
  .addCommand(backupCommand)
  .addCommand(restoreCommand)
  .addCommand(demoCommand);
for (const command of operatorCommands) program.addCommand(command);

try {
  await program.parseAsync();
} catch (error) {
  console.error(error instanceof StartError ? error.message : error);
  process.exit(1);
}
