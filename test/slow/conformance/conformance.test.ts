import { execFile } from "node:child_process";
import { afterAll, describe, test, vi } from "vitest";
import { scenarios } from "@/conformance/scenarios";
import { createSuite } from "@/conformance/suite";
import { brokenWorkers } from "./broken-workers";
import { named, python, typescriptWorker } from "./workers.test-support";

const typescript = await typescriptWorker();
const suite = createSuite();
afterAll(suite.close);

/** What threads do in their own way: they block, cannot be cancelled, and carry the run's context. */
const inThreads = [
  "result",
  "pause-in-effect",
  "pause-in-sleep",
  "pause-in-untracked-code",
  "held-by-effect-hold",
  "replay",
  "reconciled-repeat",
  "parking",
  "chunks-in-replay",
];

// Most of these tests wait for a time-out, with the processor idle.
vi.setConfig({ maxConcurrency: 10 });

describe.concurrent("conformance", () => {
  const passes =
    (cast) =>
    async (scenario, { expect }) =>
      expect(await suite.play(scenario, cast)).toBeUndefined();
  const withPython = test.skipIf(!python);
  const threads = python && { ...python, argv: [...python.argv, "--threads"] };

  withPython.for(scenarios)("Python passes $name", passes({ worker: python }));
  test.for(scenarios)("TypeScript passes $name", passes({ worker: typescript }));
  withPython.for(inThreads.map(named))("Python in threads passes $name", passes({ worker: threads }));

  withPython.for([
    ["a Python parent and its TypeScript child", { worker: python, peer: typescript }],
    ["a TypeScript parent and its Python child", { worker: typescript, peer: python }],
  ])("%s pause together", ([, cast], context) => passes(cast)(named("family"), context));

  test.for(brokenWorkers)("$scenario catches a worker that $fault", async (broken, { expect }) => {
    const worker = await typescriptWorker([broken]);
    expect(await suite.play(named(broken.scenario), { worker })).toMatch(broken.reason);
  });

  test("the command gives a line for each scenario, a reason and an exit code", async ({ expect }) => {
    const worker = await typescriptWorker([brokenWorkers.find(({ scenario }) => scenario === "replay")]);
    const flags = ["--only", "result", "replay", "migration", "--without", "migration"];
    const [code, output] = await new Promise((resolve) => {
      const args = ["scripts/conformance.js", ...flags, "--", ...worker.argv];
      execFile(process.execPath, args, (error, stdout) => resolve([error?.code, stdout]));
    });
    expect(output).toMatch(/^passed +result$/m);
    expect(output).toMatch(/^skipped +migration \(needs migration\)$/m);
    expect(output).toMatch(/^FAILED +replay\n.+\n +At step \d+, .+"think" outside is 2, not 1$/m);
    expect(output).toContain("1 passed, 1 failed, 1 skipped");
    expect(code).toBe(1);
  });
});
