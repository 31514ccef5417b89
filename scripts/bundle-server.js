import { fileURLToPath } from "node:url";
import { build } from "esbuild";

/** @param {string} outdir Must lie inside the checkout, where the bundle finds its dependencies and migrations. */
export async function bundleServer(outdir) {
  await build({
    absWorkingDir: fileURLToPath(new URL("..", import.meta.url)),
    entryPoints: {
      main: "server/cli/main.ts",
      "demo-worker": "examples/worker.ts",
      "demo-receiver": "examples/receiver/main.ts",
    },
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
