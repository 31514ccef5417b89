import { fileURLToPath } from "node:url";
import { build } from "esbuild";

/**
 * It is one CommonJS file, because Node.js takes about 15 ms longer to start the hook from ES modules.
 * @param {string} outfile
 * @param {string} otherCommands The path of their bundle, from `outfile`.
 */
export async function bundleLauncher(outfile, otherCommands) {
  await build({
    absWorkingDir: fileURLToPath(new URL("..", import.meta.url)),
    entryPoints: ["attach/launcher.ts"],
    outfile,
    bundle: true,
    define: { OTHER_COMMANDS: JSON.stringify(otherCommands) },
    external: [otherCommands],
    platform: "node",
    format: "cjs",
    target: "node20",
    logLevel: "warning",
  });
}
