import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { dependencies } from "./package.json";

const root = join(import.meta.dirname, "../..");

/** The version of the installed package that a file belongs to. */
function versionAt(file, name) {
  const folder = file.slice(0, file.lastIndexOf(`/node_modules/${name}/`));
  return JSON.parse(readFileSync(`${folder}/node_modules/${name}/package.json`, "utf8")).version;
}

test("the tests, and the processes that they start, run on the image's version of Node.js", () => {
  const [, major] = readFileSync(join(root, "Dockerfile"), "utf8").match(/^ARG NODE_VERSION=(\d+)/m);
  expect(process.versions.node.split(".")[0]).toBe(major);
  expect(String(execFileSync("node", ["--version"])).trim()).toBe(process.version);
});

test("the SDK's source finds the release of each package that package.json names", () => {
  const script = `for (const name of process.argv.slice(1)) console.log(import.meta.resolve(name))`;
  const names = Object.keys(dependencies);
  const found = execFileSync("node", ["--input-type=module", "-e", script, ...names], { cwd: join(root, "sdk/src") });
  const files = String(found).trim().split("\n");
  const versions = names.map((name, index) => [name, versionAt(new URL(files[index]).pathname, name)]);
  expect(Object.fromEntries(versions)).toEqual(dependencies);
});

test("so do the tests themselves, and the workers that they bundle", async () => {
  expect((await import("openai/version")).VERSION).toBe(dependencies.openai);
  const { metafile } = await build({
    stdin: { contents: 'import "openai/version"', resolveDir: join(root, "sdk/src") },
    absWorkingDir: "/",
    bundle: true,
    metafile: true,
    write: false,
  });
  expect(versionAt(`/${Object.keys(metafile.inputs)[0]}`, "openai")).toBe(dependencies.openai);
});
