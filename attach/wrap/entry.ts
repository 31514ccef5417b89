/** One server's settings, with the gateway in front of it and without. Settings that are not named here stay. */
import { isObject, type JsonObject } from "@/attach/files/json";
import type { ClientName } from "./clients";
import { type Flag, headersAsFlags, headersFromFlags } from "./headers";

export interface Gateway {
  program: [node: string, script: string];
  flags: Flag[];
}

/** Anyone on the machine can read a command's arguments, so a URL that may hold a key goes in a variable. */
const MAY_HOLD_KEY = /[?$]|\/[^/.]{20}/;
const URL_VARIABLE = "MCP_UPSTREAM_URL";

/** The gateway's flags in a wrapped entry, and the server's own command, which is empty for a URL. */
function readWrapped({ args }: JsonObject): { flags: Flag[]; command: string[] } {
  const words = (args as string[]).slice(2);
  const end = words.includes("--") ? words.indexOf("--") : words.length;
  const flags: Flag[] = [];
  for (const word of words.slice(0, end)) {
    if (word.startsWith("--")) flags.push([word]);
    else flags.at(-1)?.push(word);
  }
  return { flags, command: words.slice(end + 1) };
}

const flagValue = (flags: Flag[], name: string) => flags.find(([each]) => each === name)?.[1];

export const agentOf = (wrapped: JsonObject) => flagValue(readWrapped(wrapped).flags, "--agent");

/** Whether it has the form that `wrap` writes. The script may have any name, since it may have been moved or linked. */
export function isWrapped(entry: unknown): entry is JsonObject & { args: string[] } {
  if (!isObject(entry) || !Array.isArray(entry.args) || entry.args[1] !== "mcp") return false;
  if (entry.args.some((word) => typeof word !== "string")) return false;
  const { flags, command } = readWrapped(entry);
  const hasServer = command.length > 0 || flagValue(flags, "--upstream") || flagValue(flags, "--upstream-env");
  return Boolean(hasServer && flagValue(flags, "--agent") && flagValue(flags, "--credentials"));
}

/** Whether somebody has put the gateway there in some other form. */
export function isWrappedByHand(entry: unknown): boolean {
  if (!isObject(entry) || !Array.isArray(entry.args) || isWrapped(entry)) return false;
  const words = [entry.command, ...entry.args].map(String);
  return words.some((word, index) => word === "mcp" && /(^|[\\/])pausepoint(\.\w+)?$/.test(words[index - 1] ?? ""));
}

/** A label replaces only the label of the same name. */
const subjectOf = ([name, value]: Flag) => (name === "--label" ? `${name} ${value?.split("=")[0]}` : name);

function withFlags(flags: Flag[], changes: Flag[]): Flag[] {
  const changed = (flag: Flag) => changes.findLast((change) => subjectOf(change) === subjectOf(flag));
  const isNew = (change: Flag) => !flags.some((flag) => subjectOf(flag) === subjectOf(change));
  return [...flags.map((flag) => changed(flag) ?? flag), ...changes.filter(isNew)];
}

/** An entry that is wrapped already gets the new program and flags, and keeps its other flags. */
export function wrap(entry: JsonObject, { program: [node, script], flags }: Gateway, defaults: Flag[]): JsonObject {
  const start = (all: Flag[], command: string[]) => ({
    command: node,
    args: [script, "mcp", ...all.flat(), ...(command.length > 0 ? ["--", ...command] : [])],
  });
  if (isWrapped(entry)) {
    const old = readWrapped(entry);
    return { ...entry, ...start(withFlags(old.flags, flags), old.command) };
  }
  const all = withFlags(defaults, flags);
  if (typeof entry.command === "string") {
    return { ...entry, ...start(all, [entry.command, ...((entry.args ?? []) as string[])]) };
  }
  const { url, httpUrl, ...rest } = entry;
  const address = String(httpUrl ?? url);
  const isPrivate = MAY_HOLD_KEY.test(address);
  const upstream: Flag = isPrivate ? ["--upstream-env", URL_VARIABLE] : ["--upstream", address];
  if (isPrivate) rest.env = { ...(rest.env as JsonObject), [URL_VARIABLE]: address };
  const headers = headersAsFlags(rest);
  const type = entry.type === undefined ? {} : { type: "stdio" };
  return { ...start([...all, upstream, ...headers.flags], []), ...headers.settings, ...type };
}

export function unwrap(entry: JsonObject, client: ClientName | undefined): JsonObject {
  const { command: _node, args: _words, ...rest } = entry;
  const {
    flags,
    command: [command, ...args],
  } = readWrapped(entry);
  if (command !== undefined) return { ...rest, command, ...(args.length > 0 && { args }) };
  const urlKey = client === "gemini" && rest.type === undefined ? "httpUrl" : "url";
  const { [flagValue(flags, "--upstream-env") ?? ""]: privateUrl, ...env } = (rest.env ?? {}) as JsonObject;
  const settings = {
    ...rest,
    env,
    ...(rest.type !== undefined && { type: "http" }),
    [urlKey]: privateUrl ?? flagValue(flags, "--upstream"),
  };
  return headersFromFlags({ settings, flags }, client);
}
