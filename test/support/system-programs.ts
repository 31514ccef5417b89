import { execFileSync, spawn } from "node:child_process";
import { chownSync, existsSync, mkdtempSync, readdirSync } from "node:fs";
import type { Socket } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";

/** Looks on PATH, then where Debian keeps servers. */
export function findProgram(name: string): string | undefined {
  const debian = "/usr/lib/postgresql";
  const versions = existsSync(debian) ? readdirSync(debian).sort((a, b) => Number(b) - Number(a)) : [];
  return [...(process.env.PATH ?? "").split(delimiter), "/usr/sbin", ...versions.map((v) => join(debian, v, "bin"))]
    .map((folder) => join(folder, name))
    .find((path) => existsSync(path));
}

/** Whether the tests that need a program can run. Under CI they must. */
export function hasProgram(name: string, neededBy = "the tests that need it"): boolean {
  if (findProgram(name)) return true;
  if (process.env.CI) throw new Error(`${name} is not installed, and CI must run ${neededBy}.`);
  console.warn(`${name} is not installed, so ${neededBy} are skipped.`);
  return false;
}

/** PostgreSQL and PgBouncer refuse to run as root. */
export function unprivilegedUser(): { uid?: number; gid?: number } {
  if (process.getuid?.() !== 0) return {};
  const id = (flag: string) => Number(execFileSync("id", [flag, "nobody"], { encoding: "utf8" }));
  return { uid: id("-u"), gid: id("-g") };
}

export function daemonFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), "pausepoint-daemon-"));
  const { uid, gid } = unprivilegedUser();
  if (uid !== undefined && gid !== undefined) chownSync(folder, uid, gid);
  return folder;
}

/**
 * Runs a server until the returned function is called or this process ends, then removes its folder. A shell watches
 * a pipe from us, so that even a test run that is killed leaves nothing behind.
 */
export function startDaemon(folder: string, stopSignal: "QUIT" | "INT" | "TERM", command: string[]): () => void {
  const script = `folder=$1; shift; "$@" >log 2>&1 & read _; kill -${stopSignal} $!; wait; cd /; rm -rf "$folder"`;
  const shell = spawn("sh", ["-c", script, "sh", folder, ...command], {
    ...unprivilegedUser(),
    cwd: folder,
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  shell.unref();
  (shell.stdin as Socket).unref();
  return () => void shell.stdin.end();
}
