/** Turns the command's flags into the gateway's options. A mistake is refused before anything starts. */
import { readFileSync } from "node:fs";
import { resolveGateTarget } from "@/attach/credentials";
import { Transport } from "@/sdk/src/http/transport";
import { namePattern } from "@/sdk/src/protocol";
import { PausepointError } from "@/sdk/src/support/errors";
import type { McpFlags } from "./command";
import { isLoopback, type ListenOptions } from "./serve/guard";
import type { GatewayOptions } from "./serve/relay";
import { gatewayLimits } from "./shared/limits";
import { childLink } from "./upstream/child";
import { HttpLink } from "./upstream/http";
import type { OpenLink } from "./upstream/link";

function refuse(message: string): never {
  throw new PausepointError("invalid_argument", message);
}

function variable(flag: string, name: string): string {
  return process.env[name]?.trim() || refuse(`${flag} names a variable that is not set: ${name}`);
}

function headersOf({ headerEnv = [], bearerEnv }: McpFlags): Record<string, string> {
  const headers = headerEnv.map((pair): [string, string] => {
    const [, header, name] = /^([\w!#$%&'*+.^`|~-]+)=(\w+)$/.exec(pair) ?? [];
    if (!header || !name) refuse("--header-env takes a header and a variable's name, such as X-Api-Key=API_KEY.");
    return [header, variable("--header-env", name)];
  });
  if (bearerEnv !== undefined) headers.push(["Authorization", `Bearer ${variable("--bearer-env", bearerEnv)}`]);
  // The error of `fetch` would quote the value, and go to the client.
  const bad = headers.find(([, value]) => !/^[\t\x20-\x7e\x80-\xff]+$/.test(value));
  if (bad) refuse(`The value for the header ${bad[0]} has a character that no header may have.`);
  return Object.fromEntries(headers);
}

function linkOf([command, ...args]: string[], flags: McpFlags, terminated: AbortSignal): OpenLink {
  const upstream = flags.upstreamEnv === undefined ? flags.upstream : variable("--upstream-env", flags.upstreamEnv);
  if (upstream === undefined) {
    if (!command) refuse("Name the MCP server: its command after --, or its address with --upstream.");
    if (flags.headerEnv || flags.bearerEnv) refuse("--header-env and --bearer-env go only with --upstream.");
    return childLink(command, args, terminated);
  }
  if (command !== undefined) refuse("Give a command or --upstream, and not both.");
  const url = URL.canParse(upstream) ? new URL(upstream) : undefined;
  if (url?.protocol !== "http:" && url?.protocol !== "https:") refuse("--upstream must be an http or https address.");
  if (url.username || url.password) refuse("--upstream may not hold a password. Send it with --header-env.");
  const headers = headersOf(flags);
  return (events) => new HttpLink(url, headers, events);
}

function gateTimeoutMs(): number {
  const ms = Number(process.env.PAUSEPOINT_MCP_GATE_TIMEOUT_MS?.trim() || gatewayLimits.gateTimeoutMs);
  if (!Number.isInteger(ms) || ms < 100 || ms > 60_000)
    refuse("PAUSEPOINT_MCP_GATE_TIMEOUT_MS must be a whole number from 100 to 60000.");
  return ms;
}

export function gatewayOptions(command: string[], flags: McpFlags, terminated: AbortSignal): GatewayOptions {
  const { agent, label = {}, readOnly = [], trustHints = false, wait = 0 } = flags;
  if (!namePattern.test(agent))
    refuse("--agent must be up to 100 letters, digits, dots, dashes or underscores, and start with a letter or digit.");
  return {
    openLink: linkOf(command, flags, terminated),
    transport: new Transport(resolveGateTarget(flags)),
    agent,
    labels: label,
    readOnly,
    trustsHints: trustHints,
    gateTimeoutMs: gateTimeoutMs(),
    waitMs: wait * 1000,
  };
}

function originOf(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url?.host) refuse(`--allow-origin takes an origin such as https://app.example.com, and not ${text}`);
  return `${url.protocol}//${url.host}`;
}

export function listenOptions(flags: McpFlags): ListenOptions | undefined {
  const { listen: port, host = "127.0.0.1", tokenFile, allowOrigin = [], allowHost = [] } = flags;
  if (port === undefined) {
    if (flags.host ?? tokenFile ?? flags.allowOrigin ?? flags.allowHost)
      refuse("--host, --token-file, --allow-origin and --allow-host go only with --listen.");
    return undefined;
  }
  const token = (tokenFile === undefined ? process.env.PAUSEPOINT_MCP_TOKEN : readFileSync(tokenFile, "utf8"))?.trim();
  // An empty token is probably a secret that failed to load, and must not leave the listener open.
  if (token !== undefined && !/^[\x21-\x7e]+$/.test(token))
    refuse(`${tokenFile ?? "PAUSEPOINT_MCP_TOKEN"} must hold a token: one word of plain ASCII.`);
  if (token === undefined && !isLoopback(host))
    refuse(`To listen on ${host}, give it a token to require: set PAUSEPOINT_MCP_TOKEN, or pass --token-file.`);
  return { host, port, token, allowedOrigins: allowOrigin.map(originOf), allowedHosts: allowHost };
}
