import { expect, test } from "vitest";
import { combinationsOf, readLabel, readLabels } from "./labels";
import { spellingOf } from "./spelling";

test.each([
  ["team=qa", { name: "team", value: "qa" }],
  ["  team = qa ", { name: "team", value: "qa" }],
  ["query=a = b", { name: "query", value: "a = b" }],
  ["note=", { name: "note", value: "" }],
  ["foo", '"foo" is not a label. Write it as name=value.'],
  [" = qa", '"= qa" is not a label. Write it as name=value.'],
  ["my team=qa", expect.stringContaining('"my team" cannot be a label\'s name')],
  ["__proto__=x", expect.stringContaining("cannot be a label's name")],
  [`team=${"q".repeat(201)}`, 'The value of "team" is over 200 characters.'],
])("the label %j", (typed, read) => {
  expect(readLabel(typed)).toEqual(read);
});

test("a second value for one name is refused, and not dropped", () => {
  expect(readLabels(["team=qa", "region = eu"])).toEqual({ team: "qa", region: "eu" });
  expect(readLabels(["team=qa", "team = ops"])).toBe('A run has only one value for "team".');
});

test("several values for one name take one hold each", () => {
  const labels = ["team=qa", "region=eu", "team=ops"].map(readLabel);
  expect(combinationsOf(labels, 2)).toEqual([
    { team: "qa", region: "eu" },
    { team: "ops", region: "eu" },
  ]);
  expect(combinationsOf(labels, 1)).toBeNull();
});

test.each([
  [" Refunds ", ["refunds", "mailer"], "refunds"],
  ["Refunds", ["refunds", "Refunds"], "Refunds"],
  ["REFUNDS", ["refunds", "Refunds"], undefined],
  ["refund", ["refunds"], undefined],
])("%j among %j means %j", (typed, known, meant) => {
  expect(spellingOf(typed, known)).toBe(meant);
});
