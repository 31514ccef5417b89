/** Where the usual MCP clients keep their servers. */
import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { PausepointError } from "@/sdk/src/support/errors";

export const clientNames = ["claude-desktop", "claude-code", "cursor", "vscode", "gemini", "codex"] as const;
export type ClientName = (typeof clientNames)[number];

export interface ClientFile {
  path: string;
  client: ClientName | undefined;
}

/** Each client's file for the user, then its file for the project in the current folder. */
function usualFiles(): Record<ClientName, string[]> {
  const home = homedir();
  const { APPDATA, CLAUDE_CONFIG_DIR, CODEX_HOME, XDG_CONFIG_HOME } = process.env;
  const applications =
    process.platform === "darwin"
      ? join(home, "Library/Application Support")
      : APPDATA || XDG_CONFIG_HOME || join(home, ".config");
  return {
    "claude-desktop": [join(applications, "Claude/claude_desktop_config.json")],
    "claude-code": [join(CLAUDE_CONFIG_DIR || home, ".claude.json"), ".mcp.json"],
    cursor: [join(home, ".cursor/mcp.json"), ".cursor/mcp.json"],
    vscode: [join(applications, "Code/User/mcp.json"), ".vscode/mcp.json"],
    gemini: [join(home, ".gemini/settings.json"), ".gemini/settings.json"],
    codex: [join(CODEX_HOME || join(home, ".codex"), "config.toml"), ".codex/config.toml"],
  };
}

/** The files that a client's name or a path stands for. With neither, those of every client. */
export function findFiles(given: string | undefined): ClientFile[] {
  const usual = usualFiles();
  const named = clientNames.filter((name) => given === undefined || name === given.toLowerCase());
  const candidates = named.flatMap((client) => usual[client].map((path) => ({ path: resolve(path), client })));
  if (given !== undefined && named.length === 0) {
    const path = resolve(given);
    if (!existsSync(path)) throw notFound(`${given} is neither a file nor one of ${clientNames.join(", ")}.`);
    const isItsFile = (file: string) => path === resolve(file) || path.endsWith(join("/", file));
    const client = /\.toml$/i.test(path) ? "codex" : clientNames.find((name) => usual[name].some(isItsFile));
    return [{ path, client }];
  }
  const found = candidates.filter(({ path }) => existsSync(path));
  if (found.length === 0) {
    throw notFound(
      `Found no MCP configuration. Name its file. Looked for:${candidates.map(({ path }) => `\n  ${path}`).join("")}`,
    );
  }
  // In the home folder, the user's file and the project's are the same one.
  return [...new Map(found.map((file) => [realpathSync(file.path), file])).values()];
}

const notFound = (message: string) => new PausepointError("not_found", message);
