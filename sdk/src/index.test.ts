import { join } from "node:path";
import { build } from "esbuild";
import { expect, test } from "vitest";

test.each([
  [".", ["eventsource-parser"]],
  ["testing", []],
  ["ai", ["ai"]],
  ["ai/react", ["@ai-sdk/react", "ai", "react"]],
  ["langgraph", ["@langchain/core", "@langchain/langgraph"]],
  ["openai-agents", ["@openai/agents"]],
])("the import path %s loads no package but %j", async (folder, expected) => {
  const entryPoints = [join(import.meta.dirname, folder, "index.ts")];
  const { metafile } = await build({
    entryPoints,
    bundle: true,
    packages: "external",
    platform: "node",
    metafile: true,
    write: false,
  });
  const imported = Object.values(metafile.outputs).flatMap(({ imports }) => imports.map(({ path }) => path));
  const packages = imported
    .filter((path) => !path.startsWith("node:"))
    .map((path) => /^(@[^/]+\/)?[^/]+/.exec(path)[0]);
  expect([...new Set(packages)].sort()).toEqual(expected);
});
