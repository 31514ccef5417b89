import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { folderUntilExit } from "@/test/support/scratch";
import type { Surface } from "./surface/shape";

export const root = join(import.meta.dirname, "../..");
export const versionsFolder = join(import.meta.dirname, "versions");

/** A new folder inside the checkout, from which code finds the checkout's packages. */
export const folderInCheckout = () => folderUntilExit(join(root, ".cache"), "compatibility-");

/** Never empty: a guard with nothing to guard must not pass. */
export function recordedVersions(): string[] {
  const versions = readdirSync(versionsFolder);
  if (versions.length === 0) throw new Error(`No version is recorded in ${versionsFolder}.`);
  return versions;
}

/** Each section has a file of its own, so that a reader can find it. */
export function writeSurface(version: string, { sections, definitions }: Surface): void {
  const folder = join(versionsFolder, version);
  for (const [name, content] of Object.entries({ ...sections, definitions })) {
    writeFileSync(join(folder, `${name}.json`), JSON.stringify(content));
  }
  execFileSync(join(root, "node_modules/.bin/biome"), ["format", "--write", folder], { cwd: root });
}

export function recordedSurface(version: string): Surface {
  const folder = join(versionsFolder, version);
  const files = readdirSync(folder).filter((file) => file.endsWith(".json"));
  const { definitions, ...sections } = Object.fromEntries(
    files.map((file) => [basename(file, ".json"), JSON.parse(readFileSync(join(folder, file), "utf8"))]),
  );
  return { sections, definitions };
}

export const recordedSdk = (version: string) => join(versionsFolder, version, "sdk.tgz");

export const recordedServer = (version: string) => join(versionsFolder, version, "server.tgz");

/** A version's Python SDK, with the conformance suite's worker as it was written for that SDK. 0.1.0 has none. */
export const recordedPython = (version: string) => join(versionsFolder, version, "python.tgz");

/** Gives a new folder that holds the archive's files. */
export function unpack(archive: string): string {
  const folder = folderInCheckout();
  execFileSync("tar", ["-xzf", archive, "-C", folder]);
  return folder;
}

/** Unpacks a version's own server, without its dashboard, and gives its command. It uses the checkout's dependencies. */
export function commandOf(version: string): string {
  return join(unpack(recordedServer(version)), "dist/server/main.js");
}

/** Copies ./program into a new project that has this packed SDK installed, and gives the project's folder. */
export function projectWith(tarball: string): string {
  const project = folderInCheckout();
  const installed = join(project, "node_modules/pausepoint-sdk");
  mkdirSync(installed, { recursive: true });
  execFileSync("tar", ["-xzf", tarball, "-C", installed, "--strip-components=1"]);
  cpSync(join(import.meta.dirname, "program"), project, { recursive: true });
  writeFileSync(join(project, "package.json"), JSON.stringify({ type: "module" }));
  return project;
}

/** Where the build of a checkout puts its packed SDK. */
export const builtSdk = (checkout: string) => join(checkout, "dist/pausepoint-sdk.tgz");
