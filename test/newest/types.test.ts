import { spawnSync } from "node:child_process";
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { builtSdk, projectWith, root } from "@/test/compatibility/versions";

test("the packed SDK's types fit AI SDK 7", () => {
  const project = projectWith(builtSdk(root));
  const forBoth = readFileSync(join(root, "sdk/src/ai/inference.test-d.ts"), "utf8")
    .replace('"../index.ts"', '"pausepoint-sdk"')
    .replace('"./index.ts"', '"pausepoint-sdk/ai"');
  writeFileSync(join(project, "both.ts"), forBoth);
  copyFileSync(join(import.meta.dirname, "ai-7.test-d.ts"), join(project, "seven.ts"));
  const tsc = spawnSync(join(root, "node_modules/.bin/tsc"), ["-p", project], { encoding: "utf8" });
  expect(tsc).toMatchObject({ stdout: "", status: 0 });
});
