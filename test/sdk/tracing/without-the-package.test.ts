import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { expect, test } from "vitest";
import { builtSdk, root } from "@/test/compatibility/versions";
import { scratchFolder } from "@/test/support/scratch";

const program = `
const { defineAgent } = require("pausepoint-sdk");
const { testResume } = require("pausepoint-sdk/testing");
const step = async (_, ctx) => ctx.done(await ctx.effect("pay", () => "paid"));
testResume(defineAgent({ name: "payer", init: () => ({}), step })).then(() => console.log("ran"));
`;

test("the packed SDK runs, bundles and type-checks where @opentelemetry/api is not installed", () => {
  const cwd = scratchFolder();
  const installed = join(cwd, "node_modules/pausepoint-sdk");
  mkdirSync(installed, { recursive: true });
  execFileSync("tar", ["-xzf", builtSdk(root), "-C", installed, "--strip-components=1"]);
  cpSync(join(root, "node_modules/eventsource-parser"), join(cwd, "node_modules/eventsource-parser"), {
    recursive: true,
  });
  writeFileSync(join(cwd, "program.cjs"), program);
  const run = (command, ...args) =>
    spawnSync(command, args, { cwd, encoding: "utf8", env: { PATH: process.env.PATH } });

  expect(run(process.execPath, "-e", 'require("@opentelemetry/api")').stderr).toContain("Cannot find module");
  expect(run(process.execPath, "program.cjs").stdout).toBe("ran\n");
  const options = {
    absWorkingDir: cwd,
    entryPoints: ["program.cjs"],
    bundle: true,
    platform: "node",
    outfile: "out.cjs",
  };
  expect(buildSync(options).warnings).toEqual([]);
  expect(run(process.execPath, "out.cjs").stdout).toBe("ran\n");
  const types = ["index.d.ts", "testing/index.d.ts"].map((file) => join(installed, "dist", file));
  const tsc = run(join(root, "node_modules/.bin/tsc"), "--noEmit", "--strict", "--module", "nodenext", ...types);
  expect(tsc).toMatchObject({ stdout: "", status: 0 });
});
