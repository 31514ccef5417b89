import { fileURLToPath } from "node:url";
import { build } from "esbuild";

/**
 * @param {string} outdir Must lie inside the checkout, where the bundle finds its dependencies and migrations.
 * @param {import("esbuild").Plugin[]} plugins
 */
export async function bundleServer(outdir, plugins = []) {
  await build({
    absWorkingDir: fileURLToPath(new URL("..", import.meta.url)),
    entryPoints: {
      main: "server/cli/main.ts",
      "demo-worker": "examples/worker.ts",
      "demo-receiver": "examples/receiver/main.ts",
    },
    outdir,
    plugins,
    bundle: true,
    splitting: true,
    packages: "external",
    platform: "node",
    format: "esm",
    target: "node20",
    logLevel: "warning",
  });
}
