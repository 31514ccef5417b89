import { Command, InvalidArgumentError, Option } from "commander";
import { type CredentialsOptions, credentialsOption } from "@/attach/credentials";
import { reportingErrors } from "@/attach/files/options";
import { labelOption } from "@/attach/options/label";
import type { Labels } from "@/sdk/src/protocol";
import { gatewayLimits } from "./shared/limits";

export interface McpFlags extends CredentialsOptions {
  agent: string;
  label?: Labels;
  readOnly?: string[];
  trustHints?: boolean;
  wait?: number;
  upstream?: string;
  upstreamEnv?: string;
  headerEnv?: string[];
  bearerEnv?: string;
  listen?: number;
  host?: string;
  tokenFile?: string;
  allowOrigin?: string[];
  allowHost?: string[];
}

const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

function names(list: string, earlier: string[] = []): string[] {
  return [...earlier, ...list.split(",").map((name) => name.trim())].filter(Boolean);
}

function upTo(most: number): (text: string) => number {
  return (text) => {
    if (!/^\d+$/.test(text) || Number(text) > most)
      throw new InvalidArgumentError(`Write a whole number up to ${most}.`);
    return Number(text);
  };
}

export const mcpCommand = new Command("mcp")
  .description("stand in front of an MCP server, so that its tools stop when the agent is paused")
  .argument("[command...]", "the MCP server to start, after --")
  .requiredOption("--agent <name>", "the agent that the client appears as")
  .addOption(labelOption("a label for its runs"))
  .option("--read-only <tools>", "tools that change nothing, with commas between. They work during a pause", names)
  .option("--trust-hints", "also take the server's word for which tools are read-only")
  .option(
    "--wait <seconds>",
    "hold a paused call this long, and perform it on a resume, even if its client has silently left",
    upTo(gatewayLimits.waitSeconds),
  )
  .addOption(credentialsOption)
  .optionsGroup("For a server that speaks HTTP:")
  .option("--upstream <url>", "the server's address, in place of a command")
  .addOption(
    new Option("--upstream-env <variable>", "a variable with that address, if it holds a key").conflicts("upstream"),
  )
  .option(
    "--header-env <header=variable>",
    "send this header, with the variable's value; repeat it for several",
    repeated,
  )
  .option("--bearer-env <variable>", "send the variable's value as a bearer token")
  .optionsGroup("For clients that speak HTTP:")
  .option("--listen <port>", "serve clients at /mcp on this port, in place of standard input", upTo(65_535))
  .option("--host <address>", "where to listen (default: 127.0.0.1). Beyond loopback it needs a token")
  .option("--token-file <file>", "a file with the token that clients must send (default: PAUSEPOINT_MCP_TOKEN)")
  .option("--allow-origin <origin>", "let web pages of this origin in; repeat it for several", repeated)
  .option("--allow-host <name>", "another name that clients reach the gateway by; repeat it for several", repeated)
  .addHelpText(
    "after",
    `
Examples:
  pausepoint mcp --agent editor --trust-hints -- npx -y @modelcontextprotocol/server-filesystem ~/notes
  pausepoint mcp --agent support --upstream https://mcp.example.com/mcp --bearer-env EXAMPLE_TOKEN --listen 8931`,
  )
  .showHelpAfterError("Put -- before the server's command. Run `pausepoint mcp --help` for the options.")
  .action((command: string[], flags: McpFlags) =>
    reportingErrors(async () => (await import("./start")).startGateway(command, flags)),
  );
