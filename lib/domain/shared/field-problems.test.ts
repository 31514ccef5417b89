import { expect, test } from "vitest";
import { describeRefusal, problemsIn } from "./field-problems";

test.each([
  ["alertKinds: must name at least one kind", "Alert kinds must name at least one kind."],
  ["blackouts.1: must be shorter; holdMs: must be given", "Blackouts (number 2) must be shorter. Hold must be given."],
  ["sampleSize: a synthetic drill starts one run", "A synthetic drill starts one run."],
  ["body: must be a JSON object", "The request must be a JSON object."],
  ["There is no run; see: the list.", "There is no run; see: the list."],
])("away from its field, %j is put in plain words", (message, words) => {
  expect(describeRefusal({ message, fields: problemsIn(message) })).toBe(words);
});
