import { existsSync } from "node:fs";
import { join } from "node:path";
import { afterAll, describe, test } from "vitest";
import { createSuite } from "@/conformance/suite";
import { recordedPython, recordedVersions, unpack } from "@/test/compatibility/versions";
import { named } from "@/test/slow/conformance/workers.test-support";
import { findPython } from "@/test/support/python";

const python = await findPython();
const suite = createSuite();
afterAll(suite.close);

const versions = recordedVersions().filter((version) => existsSync(recordedPython(version)));

describe.skipIf(!python).concurrent.each(versions)("the Python worker of %s, against the present server", (version) => {
  const folder = unpack(recordedPython(version));
  const passesWith =
    (env) =>
    async (name: string, { expect }) => {
      const worker = { argv: [python.command, join(folder, "conformance/workers/worker.py")], env };
      expect(await suite.play(named(name), { worker })).toBeUndefined();
    };

  test.for(["pause-in-call", "pause-in-effect", "rejected-effect", "chunks-in-replay", "family"])(
    "passes %s on its own SDK",
    passesWith({ ...python?.env, PYTHONPATH: join(folder, "sdk-python/src") }),
  );
  test.for(["replay", "reconciled-repeat"])("passes %s on the present SDK", passesWith(python?.env));
});
