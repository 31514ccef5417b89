import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { buildIfStale } from "@/scripts/targets.js";
import { startServer } from "@/test/support/server";
import { findBreaks } from "./surface/compare";
import { readSurface } from "./surface/read";
import type { Surface } from "./surface/shape";
import { builtSdk, projectWith, recordedSurface, recordedVersions, root } from "./versions";

const BUILD_TIMEOUT_MS = 300_000;

let present: Surface;

beforeAll(async () => {
  await buildIfStale(["sdk"]);
  const server = await startServer();
  present = await readSurface(root, server).finally(server.stop);
}, BUILD_TIMEOUT_MS);

test.each(recordedVersions())("nothing that %s promised has gone or narrowed", (version) => {
  expect(findBreaks(recordedSurface(version), present)).toEqual([]);
});

test("a program written against the types of 0.1.0 compiles with the present SDK", () => {
  const tsc = spawnSync(join(root, "node_modules/.bin/tsc"), ["-p", projectWith(builtSdk(root))], { encoding: "utf8" });
  expect(tsc).toMatchObject({ stdout: "", status: 0 });
});
