/** The flag that names a file of credentials, and the keeping of such files. */
import { createHash } from "node:crypto";
import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { Option } from "commander";
import type { Target } from "@/sdk/src/http/target";
import { type CredentialsOptions, resolveGateTarget } from "./target";

export { type CredentialsOptions, resolveGateTarget };

export const credentialsOption = new Option(
  "--credentials <file>",
  "a file with the server's address and a token (default: PAUSEPOINT_URL, PAUSEPOINT_TOKEN and PAUSEPOINT_PROJECT)",
);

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
