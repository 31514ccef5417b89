import { expect, test } from "vitest";
import { actor, intent, worker } from "@/test/support/simulation/engine";
import { simulate } from "@/test/support/simulation/one-run";
import { revoke } from "./ownership";
import { rewind } from "./repair";

test.each(["lease", "release"])("going back leaves no unknown %s for the step to be refused over", (kind) => {
  const run = simulate();
  run.claim();
  run.send({ type: "checkpoint", cause: "init", state: "0", version: 1 });
  run.send({ ...intent("lock", true), kind });
  run.hold();
  run.change((draft) => revoke(draft, "lost", ""));
  expect(run.draft.run.status).toBe("paused");

  const target = { number: 1, step: 0, version: 1, sizeBytes: 1, chainLinks: 0, chainBytes: 1 };
  run.change((draft) => rewind(draft, target, { leaseIds: [], repeatedEffects: 0, reason: null, actor }));
  run.release();
  run.pass(worker.admissionMs);
  run.claim();
  expect(run.send({ type: "checkpoint", cause: "step", state: "1", version: 1 })).toEqual({ type: "ok" });
});
