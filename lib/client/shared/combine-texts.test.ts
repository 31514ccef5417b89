import { expect, test } from "vitest";
import { combineTexts } from "./combine-texts";

test.each([
  ["distant sentences", "A. B. C.", "A1. B. C.", "A. B. C2.", "A1. B. C2."],
  ["neighbouring sentences", "A. B.", "A1. B.", "A. B2.", "A1. B2."],
  ["neighbouring sentences, mine first", "A. B.", "A. B1.", "A2. B.", "A2. B1."],
  ["the same sentence", "A. B. C.", "A. B1. C.", "A. B2. C.", "A. B1. B2. C."],
  ["the end", "A.", "A. B1.", "A. B2.", "A. B1.\nB2."],
  ["an empty text", "", "Theirs", "Mine", "Theirs\nMine"],
  ["a text that one of them emptied", "A.", "", "A. B2.", "B2."],
])("two edits of %s are combined", (_, base, theirs, mine, combined) => {
  expect(combineTexts({ base, theirs, mine }, "\n")).toBe(combined);
});
