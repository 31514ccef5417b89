import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { bundleLauncher } from "./bundle-launcher.js";

const manifest = JSON.parse(readFileSync(new URL("../package.json", import.meta.url), "utf8"));

/** Each is hundreds of small modules, and loading them one by one takes half of the server's start. */
const inlined = ["better-auth", "drizzle-orm", "hono", "@hono/node-server", "zod"];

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
      "demo-help-desk": "examples/attached/help-desk.ts",
      "demo-ticket-server": "examples/attached/ticket-server.ts",
    },
    outdir,
    plugins,
    bundle: true,
    splitting: true,
    external: Object.keys(manifest.dependencies).filter((name) => !inlined.includes(name)),
    platform: "node",
    format: "esm",
    target: "node20",
    // The MCP SDK starts programs with a CommonJS library, which requires Node's own modules.
    banner: { js: 'const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);' },
    logLevel: "warning",
  });
  await bundleLauncher(join(outdir, "launcher.cjs"), "./main.js");
}
