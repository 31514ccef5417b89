import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { root } from "./commands.js";

const read = (path: string) => readFileSync(join(root, path), "utf8");

test("every package has the server's version", () => {
  const { version } = JSON.parse(read("package.json"));
  expect(JSON.parse(read("package-lock.json"))).toMatchObject({ version, packages: { "": { version } } });
  expect(JSON.parse(read("sdk/package.json")).version).toBe(version);
  expect(read("sdk-python/pyproject.toml")).toContain(`\nversion = "${version}"\n`);
});

// pip builds from that folder alone, so it needs a copy of its own.
test("the Python package has the repository's licence", () => {
  expect(read("sdk-python/LICENSE")).toBe(read("LICENSE"));
});
