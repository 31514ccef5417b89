import { Command, InvalidArgumentError, Option } from "commander";
import { type ChangeOptions, reportingErrors, withChangeOptions } from "@/attach/files/options";
import { type McpFlags, mcpCommand } from "@/attach/mcp/command";
import { namePattern } from "@/sdk/src/protocol/limits";

/** The gateway's own options, which are written into each server's arguments. */
const PASSED_ON = ["label", "readOnly", "trustHints", "wait", "credentials"] as const;

export interface AttachMcpOptions extends ChangeOptions, Pick<McpFlags, (typeof PASSED_ON)[number]> {
  agent?: string;
  server?: string[];
  undo?: boolean;
}

function agentName(text: string): string {
  if (namePattern.test(text)) return text;
  throw new InvalidArgumentError("Use up to 100 letters, digits, dots, dashes or underscores.");
}

export const attachMcpCommand = new Command("mcp")
  .description("put the gateway in front of the servers in an MCP client's configuration")
  .argument("[file]", "a file, or claude-desktop, claude-code, cursor, vscode, gemini or codex (default: all of those)")
  .option("--server <name>", "only this server; repeat it for several", (name, earlier: string[] = []) => [
    ...earlier,
    name,
  ])
  .option("--agent <name>", "the agent that the client appears as (default: the client's name)", agentName);

for (const option of mcpCommand.options) {
  if (PASSED_ON.some((name) => name === option.attributeName())) attachMcpCommand.addOption(option);
}

withChangeOptions(attachMcpCommand)
  .addOption(new Option("--undo", "take the gateway out again").conflicts(["agent", ...PASSED_ON]))
  .addHelpText(
    "after",
    `
Examples:
  pausepoint attach mcp cursor
  pausepoint attach mcp ./mcp.json --agent support --server files --read-only read_file,list_directory
  pausepoint attach mcp --undo`,
  )
  .action((file: string | undefined, options: AttachMcpOptions) =>
    reportingErrors(async () => (await import("./attach-mcp")).attachMcp(file, options)),
  );
