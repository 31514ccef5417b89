/** The `pausepoint` of the package pausepoint-attach, for a machine that only attaches agents. */
import { Command } from "commander";
import manifest from "@/package.json" with { type: "json" };
import { attachCommands } from "./commands";
import { exitTwoOnMistakes } from "./mistakes";

const program = new Command("pausepoint")
  .description("Put an agent's tools under Pausepoint's Pause button. The server's commands are in the full package.")
  .version(manifest.version);
for (const command of attachCommands) program.addCommand(command);
exitTwoOnMistakes(program);

try {
  await program.parseAsync();
} catch (error) {
  console.error(error);
  process.exit(2);
}
