// Records what the version at a commit promises, its SDKs and its server, by building and running that commit's own code.
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import manifest from "@/package.json" with { type: "json" };
import { createDatabase } from "@/test/support/database";
import { findPython } from "@/test/support/python";
import { startServer } from "@/test/support/server";
import { packageTargets, readSurface } from "./surface/read";
import {
  builtSdk,
  folderInCheckout,
  recordedPython,
  recordedServer,
  root,
  versionsFolder,
  writeSurface,
} from "./versions";

const [revision] = process.argv.slice(2);
if (!revision) {
  console.error("Say which commit or tag to record: npm run compatibility:record -- COMMIT");
  process.exit(2);
}
const git = (...args: string[]) => execFileSync("git", args, { cwd: root, encoding: "utf8" }).trim();
const commit = git("rev-parse", "--verify", "--end-of-options", `${revision}^{commit}`);
const { version } = JSON.parse(git("show", `${commit}:package.json`));
if (version !== manifest.version) {
  console.error(
    `That commit is of ${version}, and this checkout of ${manifest.version}. No other version's record may change.`,
  );
  process.exit(2);
}
const python = await findPython();
if (!python) throw new Error("Recording a version needs Python, to read the Python SDK.");

const checkout = folderInCheckout();
git("archive", "--output", join(checkout, "source.tar"), commit);
execFileSync("tar", ["-xf", "source.tar"], { cwd: checkout });
const lockFileOf = (folder: string) => readFileSync(join(folder, "package-lock.json"), "utf8");
// Otherwise the build installs the commit's own dependencies.
if (lockFileOf(checkout) === lockFileOf(root)) symlinkSync(join(root, "node_modules"), join(checkout, "node_modules"));
execFileSync(process.execPath, ["scripts/build.js", ...packageTargets, "server"], { cwd: checkout, stdio: "inherit" });

process.env.PAUSEPOINT_TEST_CLI = join(checkout, "dist/server/main.js");
const server = await startServer({ database: await createDatabase("embedded", { empty: true }) });
const surface = await readSurface(checkout, server, python).finally(server.stop);

const folder = join(versionsFolder, version);
rmSync(folder, { recursive: true, force: true });
mkdirSync(folder, { recursive: true });
copyFileSync(builtSdk(checkout), join(folder, "sdk.tgz"));
const leftOut = ["*.map", "*_snapshot.json", "__pycache__"].map((pattern) => `--exclude=${pattern}`);
const pack = (archive: string, files: string[]) =>
  execFileSync("tar", ["-czf", archive, ...leftOut, "--owner=0", "--group=0", ...files], { cwd: checkout });
pack(recordedServer(version), ["package.json", "bin", "db/migrations", "dist/server"]);
pack(recordedPython(version), ["sdk-python/pyproject.toml", "sdk-python/src", "conformance/workers/worker.py"]);
writeFileSync(join(folder, "commit"), `${commit}\n`);
writeSurface(version, surface);
console.log(`Recorded ${version} in ${folder}`);
