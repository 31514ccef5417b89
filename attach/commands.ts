import { Command } from "commander";
import { attachProgramCommands, hookCommand } from "./hooks/commands";
import { mcpCommand } from "./mcp/command";
import { attachMcpCommand } from "./wrap/command";

const attachCommand = new Command("attach").description(
  "change a program's configuration, so that its tools stop when it is paused",
);
for (const command of [attachMcpCommand, ...attachProgramCommands]) attachCommand.addCommand(command);

/** The commands that put another program's tools behind the gate. They need nothing of the server. */
export const attachCommands: Command[] = [mcpCommand, attachCommand, hookCommand];
