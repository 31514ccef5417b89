import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { scratchFolder } from "@/test/support/scratch";
import whole from "../../../package.json";
import sdk from "../../package.json";
import { checkVersion } from "./versions.ts";

test("no peer can make an install fail", () => {
  for (const { peerDependencies, peerDependenciesMeta } of [whole, sdk]) {
    for (const [name, range] of Object.entries(peerDependencies)) {
      expect([name, range, peerDependenciesMeta[name]]).toEqual([name, "*", { optional: true }]);
    }
  }
});

test.each(["6.0.0", "6.0.347", "6.x", "7.0.0-beta.1", "7.10.0"])("ai %s is taken", (version) => {
  expect(() => checkVersion("ai", version)).not.toThrow();
});

test.each(["5.0.299", "5.x", "8.0.0-beta.1", "8.x", "60.0.0"])("ai %s is refused by name", (version) => {
  expect(() => checkVersion("ai", version)).toThrow(`needs ai >=6.0.0 <8.0.0, and found ${version}.`);
});

test.each([
  ["adapter/versions.js", "esm", /needs @langchain\/langgraph .*, and found 0\.4\.9/],
  ["bundle.js", "esm", /^$/],
  ["bundle.cjs", "cjs", /^$/],
])("as %s, beside an old LangGraph", async (file, format, complaint) => {
  const project = scratchFolder();
  const installed = join(project, "node_modules/@langchain/langgraph");
  mkdirSync(installed, { recursive: true });
  writeFileSync(join(installed, "package.json"), '{ "version": "0.4.9", "exports": {} }');
  writeFileSync(join(project, "package.json"), '{ "type": "module" }');
  const contents = 'import { checkInstalled } from "./versions.ts"; checkInstalled("ai", "@langchain/langgraph");';
  const stdin = { contents, resolveDir: import.meta.dirname };
  await build({ stdin, format, outfile: join(project, file), bundle: true, platform: "node", logLevel: "error" });
  const env = { ...process.env, NODE_PATH: undefined };
  expect(spawnSync(process.execPath, [join(project, file)], { encoding: "utf8", env }).stderr).toMatch(complaint);
});
