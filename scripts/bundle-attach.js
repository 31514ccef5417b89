import { copyFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { bundleLauncher } from "./bundle-launcher.js";
import { fail, root } from "./commands.js";

const manifestIn = (/** @type {string} */ folder) =>
  JSON.parse(readFileSync(join(root, folder, "package.json"), "utf8"));

const README = `# pausepoint-attach

The commands \`pausepoint mcp\`, \`pausepoint hook\` and \`pausepoint attach\`, without the server. Each has \`--help\`.
The licences of the libraries in it are in THIRD-PARTY-LICENSES.
`;

/** Writes the package pausepoint-attach: the commands in attach/ with their libraries, and no dependency. */
export async function bundleAttach(/** @type {string} */ folder) {
  const { metafile } = await build({
    absWorkingDir: root,
    entryPoints: ["attach/main.ts"],
    outdir: join(folder, "bin"),
    outExtension: { ".js": ".mjs" },
    bundle: true,
    // Each command's action is a chunk of its own, so only the gateway loads the MCP SDK.
    splitting: true,
    platform: "node",
    format: "esm",
    target: "node20",
    // The `main` of jsonc-parser hides its imports from a bundler.
    mainFields: ["module", "main"],
    // Commander is CommonJS, and requires Node's own modules.
    banner: { js: 'const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);' },
    metafile: true,
    logLevel: "warning",
  });
  await bundleLauncher(join(folder, "bin/pausepoint.js"), "./main.mjs");
  const { version, license, engines } = manifestIn(".");
  const manifest = {
    name: "pausepoint-attach",
    version,
    description: "Put MCP clients and coding agents under Pausepoint's Pause button",
    license,
    type: "commonjs",
    engines,
    bin: { pausepoint: "bin/pausepoint.js" },
    files: ["bin", "THIRD-PARTY-LICENSES"],
  };
  writeFileSync(join(folder, "package.json"), `${JSON.stringify(manifest, null, 2)}\n`);
  writeFileSync(join(folder, "README.md"), README);
  writeFileSync(
    join(folder, "THIRD-PARTY-LICENSES"),
    licensesOf(Object.values(metafile.outputs).flatMap(({ inputs }) => Object.keys(inputs))),
  );
  copyFileSync(join(root, "LICENSE"), join(folder, "LICENSE"));
}

/** The MCP SDK's files have other libraries built in, which only its bundler's comments reveal. */
function packagesIn(/** @type {string} */ file) {
  const [own] = /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file) ?? [];
  if (!own) return [];
  const builtIn = readFileSync(join(root, file), "utf8").matchAll(/^\/\/#region .*(node_modules\/(@[^/]+\/)?[^/]+)/gm);
  return [own, ...[...builtIn].map(([, folder]) => folder)];
}

function licensesOf(/** @type {string[]} */ files) {
  return [...new Set(files.flatMap(packagesIn))]
    .sort()
    .flatMap((folder) => {
      const { name } = manifestIn(folder);
      const texts = readdirSync(join(root, folder)).filter((file) => /^(licen[sc]e|notice)/i.test(file));
      if (texts.length === 0) fail(`${name} is bundled into pausepoint-attach, but has no licence file.`);
      return [`==== ${name} ====`, ...texts.map((file) => readFileSync(join(root, folder, file), "utf8"))];
    })
    .join("\n\n");
}
