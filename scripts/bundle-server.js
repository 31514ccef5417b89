import { fileURLToPath } from "node:url";
import { build } from "esbuild";

/** @param {string} outdir Must lie inside the checkout, where the bundle finds its dependencies and migrations. */
export async function bundleServer(outdir) {
  await build({
    absWorkingDir: fileURLToPath(new URL("..", import.meta.url)),
    entryPoints: ["server/cli/main.ts"],
    outdir,
    bundle: true,
    splitting: true,
    packages: "external",
    platform: "node",
    format: "esm",
    target: "node20",
    logLevel: "warning",
  });
}
