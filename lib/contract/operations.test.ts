import { readFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { contractFiles, root } from "@/scripts/contract-files";
import { operations } from "./operations";

test("the generated files are up to date (if not, run `npm run contract`)", async () => {
  for (const [path, source] of await contractFiles()) expect(readFileSync(join(root, path), "utf8"), path).toBe(source);
});

test("every operation of every area is in the API, under a name and a route of its own", () => {
  const modules = Object.values(import.meta.glob(["./*/*.ts", "!**/*.test.ts"], { eager: true }));
  const tables = modules.flatMap(Object.entries).filter(([name]) => name.endsWith("Operations"));
  const names = tables.flatMap(([, table]) => Object.keys(table));
  expect(names.sort()).toEqual(Object.keys(operations).sort());

  const routes = Object.values(operations).map(({ route }) => route.replace(/\{\w+\}/g, "{}"));
  expect(routes).toEqual([...new Set(routes)]);
});

test("each parameter of a path is a field that its input requires", () => {
  const loose = Object.entries(operations).flatMap(([name, { route, input }]) =>
    [...route.matchAll(/\{(\w+)\}/g)]
      .filter(([, field]) => input.shape[field]?.safeParse(undefined).success !== false)
      .map(([, field]) => `${name}: ${field}`),
  );
  expect(loose).toEqual([]);
});

/** The files that import zod, among all that these files load. Next leaves server actions on the server. */
async function importersOfZod(entryPoints: string[]) {
  const { metafile } = await build({
    absWorkingDir: root,
    entryPoints,
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    packages: "external",
    external: ["@/lib/actions/*"],
    outdir: "unwritten",
    write: false,
    metafile: true,
  });
  const files = Object.entries(metafile.inputs).filter(([path]) => !path.includes(".test."));
  return files.filter(([, { imports }]) => imports.some(({ path }) => path === "zod")).map(([path]) => path);
}

test("neither the browser nor the operator's commands load zod", async () => {
  const browser = ["components/**/*.tsx", "lib/client/**/queries.ts", "lib/client/**/*.tsx"];
  expect(await importersOfZod([...browser, "server/cli/operator/index.ts"])).toEqual([]);
  expect(await importersOfZod(["server/api/document.ts"])).toContain("lib/contract/engine/holds.ts");
});
