import { expect, test } from "vitest";
import { headingOf } from "@/lib/domain/engine/story/words";
import { foreseeHeldEffects } from "./gate-words";
import { inStep, stepThrew } from "./step-words";

test.each([
  ["sleep", "sleep", { name: "Sleep" }],
  ["receive", "receive", { name: "Wait for a message" }],
  ["sleep", "cool down", { kind: "Sleep", name: "cool down" }],
  ["effect", "sleep", { kind: "Effect", name: "sleep" }],
])("a %s named %s does not say its kind twice", (kind, name, heading) => {
  expect(headingOf({ kind, name })).toEqual(heading);
});

test("only steps after the first are named", () => {
  expect([0, 2].flatMap((step) => [`Failed${inStep(step)}`, stepThrew(step)])).toEqual([
    "Failed",
    "Its code threw",
    "Failed in step 2",
    "Step 2 threw",
  ]);
});

test("a blocked run is not promised that a resume starts its held effects", () => {
  expect(foreseeHeldEffects({ status: "paused", blockers: [] })).toMatch(/^Resume starts/);
  expect(foreseeHeldEffects({ status: "blocked", blockers: [{ code: "journal_mismatch" }] })).toMatch(/^None/);
});
