import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { PausepointError } from "../support/errors.ts";

/**
 * The releases that each adapter takes: those from `from`, up to but not including `below`. The package's peer ranges
 * take every release, because npm would otherwise refuse the SDK to a project that does not use the adapter at all.
 */
const SUPPORTED = {
  ai: { from: "6.0.0", below: "8.0.0" },
  "@langchain/core": { from: "1.2.0", below: "2.0.0" },
  // Under 1.4 a run passes a breakpoint without asking.
  "@langchain/langgraph": { from: "1.5.0", below: "2.0.0" },
  "@openai/agents": { from: "0.15.0", below: "1.0.0" },
};

type Framework = keyof typeof SUPPORTED;

/** Throws if one of these packages is installed in a release that its adapter does not support. */
export function checkInstalled(...frameworks: Framework[]): void {
  for (const framework of frameworks) {
    const version = installedVersion(framework);
    if (version !== undefined) checkVersion(framework, version);
  }
}

/** A prerelease counts as the release that it leads to. */
export function checkVersion(framework: Framework, version: string): void {
  const { from, below } = SUPPORTED[framework];
  const isBelow = (bound: string) => version.localeCompare(bound, "en", { numeric: true }) < 0;
  if (!isBelow(from) && isBelow(below)) return;
  throw new PausepointError(
    "unsupported_version",
    `Pausepoint's adapter needs ${framework} >=${from} <${below}, and found ${version}. ` +
      "Install a release in that range, or use pausableFetch, which works with any.",
  );
}

/** In a bundle the version is unknown: a package that lies beside it need not be the one that was bundled. */
function installedVersion(framework: Framework): string | undefined {
  if (!/^file:.*\/adapter\/versions\.[jt]s$/.test(import.meta.url)) return undefined;
  // Not every framework exports its package.json, so this looks where Node.js looks for the package.
  const manifest = createRequire(import.meta.url)
    .resolve.paths(framework)
    ?.map((folder) => join(folder, framework, "package.json"))
    .find(existsSync);
  return manifest && JSON.parse(readFileSync(manifest, "utf8")).version;
}
