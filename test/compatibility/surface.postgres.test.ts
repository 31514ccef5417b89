import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { buildIfStale } from "@/scripts/targets.js";
import { findPython } from "@/test/support/python";
import { startServer } from "@/test/support/server";
import { findBreaks } from "./surface/compare";
import { packageTargets, readSurface } from "./surface/read";
import type { Surface } from "./surface/shape";
import { builtSdk, projectWith, recordedSurface, recordedVersions, root } from "./versions";

const BUILD_TIMEOUT_MS = 300_000;

const python = await findPython();
let present: Surface;

beforeAll(async () => {
  await buildIfStale(packageTargets);
  const server = await startServer();
  present = await readSurface(root, server, python).finally(server.stop);
}, BUILD_TIMEOUT_MS);

test.each(recordedVersions())("nothing that %s promised has gone or narrowed", (version) => {
  const released = recordedSurface(version);
  if (!python) delete released.sections.python;
  expect(findBreaks(released, present)).toEqual([]);
});

test("a program written against the types of 0.1.0 compiles with the present SDK", () => {
  const tsc = spawnSync(join(root, "node_modules/.bin/tsc"), ["-p", projectWith(builtSdk(root))], { encoding: "utf8" });
  expect(tsc).toMatchObject({ stdout: "", status: 0 });
});
