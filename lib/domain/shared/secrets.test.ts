import { expect, test } from "vitest";
import { toJson } from "@/sdk/src/protocol";
import { maskSecrets, SECRET } from "./secrets";

test("a secret field is masked at any depth, and nothing else is", () => {
  const masked = maskSecrets({ card: 1, orders: [{ id: 7, card: { number: "4242" } }] }, ["card"]);
  expect(masked).toEqual({ card: SECRET, orders: [{ id: 7, card: SECRET }] });
});

test.each([
  ["a Map's entry", new Map([["card", "4242"]])],
  [
    "an entry whose key is a Python enum",
    new Map([[{ $class: "python:a:Key", $member: "CARD", value: "card" }, "4242"]]),
  ],
  ["an object in a Set", new Set([{ card: "4242" }])],
  ["an object that has the encoding's own key", { $pausepoint: "mine", card: "4242" }],
  ["a field called value, in such an object", { $pausepoint: "mine", value: "4242" }],
])("it is masked in %s", (_, value) => {
  expect(JSON.stringify(maskSecrets(toJson(value), ["card", "value"]))).not.toContain("4242");
});

test("a secret called value does not hide every date", () => {
  expect(maskSecrets(toJson(new Date(0)), ["value"])).toEqual(toJson(new Date(0)));
});
