import { expect, test } from "vitest";
import { kindsAmong } from "./effect-kinds";

test.each([
  ["tool calls", { "pay call_1": "pay", "pay call_2": "pay", "mail call_3": "mail" }, ["pay", "pay", "mail"]],
  ["a wrapped function", { "pay 0123456789ab #1": "pay" }, ["pay"]],
  ["numbered keys", { "pay-1": "Pay", "pay-2": "Pay" }, ["Pay", "Pay"]],
  ["no labels", { "pay-1": null, "pay-2": null }, ["pay-1", "pay-2"]],
])("the kinds of %s", (_, labels, kinds) => {
  const effects = Object.entries(labels).map(([key, label]) => ({ key, label }));
  expect(effects.map(kindsAmong(effects))).toEqual(kinds);
});

test("a key gathers effects whose labels each name an order", () => {
  const effects = ["Refund A-1", "Refund A-2"].map((label) => ({ key: "refund", label }));
  expect(effects.map(kindsAmong(effects))).toEqual(["refund", "refund"]);
});
