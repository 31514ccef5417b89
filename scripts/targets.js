import { createHash } from "node:crypto";
import {
  copyFileSync,
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { join, relative } from "node:path";
import { asSetUp, fail, root, run } from "./commands.js";

const sharedInputs = ["package.json", "package-lock.json", "tsconfig.json", "scripts", "sdk/src"];

const targets = {
  sdk: {
    inputs: ["sdk/package.json", "sdk/tsconfig.json"],
    output: "sdk/dist",
    alsoMakes: "dist/pausepoint-sdk.tgz",
    build() {
      rmSync(join(root, this.output), { recursive: true, force: true });
      run("tsc", ["-p", "sdk/tsconfig.json"], asSetUp);
      // The public types must compile in a project that lacks Node's.
      const entries = ["sdk/dist/index.d.ts", "sdk/dist/testing/index.d.ts"];
      run("tsc", ["--ignoreConfig", "--noEmit", "--strict", "--module", "nodenext", ...entries], asSetUp);
      copyFileSync(join(root, "LICENSE"), join(root, "sdk/LICENSE"));
      pack("sdk");
    },
  },
  python: {
    title: "Python SDK",
    inputs: ["pyproject.toml", "README.md", "LICENSE", "src"].map((name) => `sdk-python/${name}`),
    output: "dist/python",
    alsoMakes: "dist/pausepoint-python.tar.gz",
    // A source archive, because making one needs no Python, and pip takes it under a name that has no version.
    build() {
      const folder = join(root, this.output);
      rmSync(folder, { recursive: true, force: true });
      for (const file of this.inputs.flatMap(sourceFiles)) cpSync(join(root, file), join(folder, file));
      // Without this setting, macOS adds a file of attributes for each file.
      const env = { ...process.env, COPYFILE_DISABLE: "1" };
      run("tar", ["-czf", this.alsoMakes, "-C", this.output, "sdk-python"], { ...asSetUp, env });
    },
  },
  attach: {
    title: "package pausepoint-attach",
    inputs: ["attach", "lib/contract", "LICENSE"],
    output: "dist/attach",
    alsoMakes: "dist/pausepoint-attach.tgz",
    async build() {
      rmSync(join(root, this.output), { recursive: true, force: true });
      await (await import("./bundle-attach.js")).bundleAttach(join(root, this.output));
      pack(this.output);
    },
  },
  server: {
    inputs: ["server", "attach", "lib", "db", "examples"],
    output: "dist/server",
    async build() {
      rmSync(join(root, this.output), { recursive: true, force: true });
      await (await import("./bundle-server.js")).bundleServer(join(root, this.output));
    },
  },
  dashboard: {
    inputs: [
      "app",
      "components",
      "lib",
      "db",
      ...readdirSync(root).filter((name) => /^(next|postcss)\.config\./.test(name)),
    ],
    output: ".next",
    build() {
      run("next", ["build"], { ...asSetUp, env: { ...process.env, NODE_ENV: "production" } });
      if (existsSync(join(root, ".next/node_modules"))) {
        fail(
          "The dashboard imports a package that Next cannot bundle (see .next/node_modules), and `npm pack` would drop the link to it. Import it from server/ only.",
        );
      }
    },
  },
};

/** The server hands out these tarballs, because their packages are in no registry. */
function pack(/** @type {string} */ folder) {
  const dist = join(root, "dist");
  mkdirSync(dist, { recursive: true });
  // An outer `npm pack` passes its own flags down through the environment, so these are all spelt out.
  const flags = [
    "--ignore-scripts",
    "--dry-run=false",
    `--pack-destination=${relative(join(root, folder), dist)}`,
    "--silent",
  ];
  run("npm", ["pack", ...flags], { cwd: join(root, folder), stdio: ["ignore", "ignore", 2] });
  const { name, version } = JSON.parse(readFileSync(join(root, folder, "package.json"), "utf8"));
  renameSync(join(dist, `${name}-${version}.tgz`), join(dist, `${name}.tgz`));
}

/** @returns {string[]} */
function sourceFiles(/** @type {string} */ path) {
  if (/(\.test\.tsx?|__pycache__)$/.test(path)) return [];
  if (!statSync(join(root, path)).isDirectory()) return [path];
  return readdirSync(join(root, path))
    .sort()
    .flatMap((name) => sourceFiles(join(path, name)));
}

/** Hashes the files' contents. Their times would not do: a checkout or a rebase touches files that it does not change. */
function fingerprint(/** @type {string[]} */ inputs) {
  const hash = createHash("sha256");
  for (const file of inputs.flatMap(sourceFiles)) hash.update(`${file}\0`).update(readFileSync(join(root, file)));
  return hash.digest("hex");
}

/** @param {string[]} names With none, every target. */
export async function buildIfStale(names = []) {
  for (const name of names.length > 0 ? names : Object.keys(targets)) {
    const target = targets[name] ?? fail(`Cannot build "${name}". Choose from ${Object.keys(targets).join(", ")}.`);
    const stamp = join(root, target.output, ".built-from");
    const sources = fingerprint([...sharedInputs, ...target.inputs]);
    const isWhole = existsSync(stamp) && existsSync(join(root, target.alsoMakes ?? "."));
    if (isWhole && readFileSync(stamp, "utf8") === sources) continue;
    console.error(`Building the ${target.title ?? name}…`);
    rmSync(stamp, { force: true });
    await target.build();
    writeFileSync(stamp, sources);
  }
}
