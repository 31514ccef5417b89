/** Which server the gateway and the hooks ask, and with what token. A hook loads this for every tool call. */
import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { Option } from "commander";
import { resolveTarget, type ServerOptions, type Target } from "@/sdk/src/http/target";
import { DEFAULT_PROJECT } from "@/sdk/src/protocol/project";
import { PausepointError } from "@/sdk/src/support/errors";

export interface CredentialsOptions {
  credentials?: string;
}

export const credentialsOption = new Option(
  "--credentials <file>",
  "a file with the server's address and a token (default: PAUSEPOINT_URL, PAUSEPOINT_TOKEN and PAUSEPOINT_PROJECT)",
);

/** A file stands alone: the environment may belong to another server, so it fills no gap. */
export function resolveGateTarget({ credentials }: CredentialsOptions): Target {
  if (credentials === undefined) {
    if (process.env.PAUSEPOINT_TOKEN?.trim()) return resolveTarget({});
    throw new PausepointError(
      "invalid_argument",
      "No token. Make one on the dashboard's Connect page, then set PAUSEPOINT_TOKEN or pass --credentials.",
    );
  }
  const { url, token, project } = readCredentials(credentials);
  const target = resolveTarget({ url, token, project: project ?? DEFAULT_PROJECT });
  return project === undefined ? { url: target.url, token: target.token } : target;
}

function readCredentials(path: string): ServerOptions {
  let problem = 'it must be JSON with a "url" and a "token"';
  try {
    // TextDecoder drops the byte order mark that some editors add.
    const { url, token, project } = JSON.parse(new TextDecoder().decode(readFileSync(path)));
    if (typeof url === "string" && typeof token === "string") return { url, token, project };
  } catch (error) {
    // The parser's own message would quote the token.
    if (error instanceof Error && "code" in error) problem = error.message;
  }
  throw new PausepointError("invalid_argument", `Cannot use the credentials in ${path}: ${problem}`);
}

/** Pausepoint's folder among the user's configuration. */
export function configFolder(): string {
  const { XDG_CONFIG_HOME, APPDATA } = process.env;
  return resolve(XDG_CONFIG_HOME || APPDATA || join(homedir(), ".config"), "pausepoint");
}

/** Writes a file that only this user can read. A reader sees all of it or none. */
export function writePrivately(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const draft = `${path}.${process.pid}`;
  writeFileSync(draft, text, { mode: 0o600 });
  renameSync(draft, path);
}

export interface KeptCredentials {
  target: Target;
  /** What to pass as `--credentials`. It is absolute, and reveals nothing of the token. */
  path: string;
  /** Call it once the user has agreed to the change that needs the file. */
  save(): void;
}

/**
 * Finds a file for the present credentials, for a client that does not inherit a shell's environment. The name follows
 * from the contents, so that one attachment never changes another's token.
 */
export function keepCredentials(options: CredentialsOptions): KeptCredentials {
  const target = resolveGateTarget(options);
  if (options.credentials !== undefined) return { target, path: resolve(options.credentials), save() {} };
  const text = `${JSON.stringify(target, null, 2)}\n`;
  const host = new URL(target.url).hostname.replace(/[^\w.-]/g, "");
  const digest = createHash("sha256").update(text).digest("hex").slice(0, 12);
  const path = join(configFolder(), "credentials", `${host}-${digest}.json`);
  return { target, path, save: () => writePrivately(path, text) };
}
