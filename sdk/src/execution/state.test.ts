import { expect, test } from "vitest";
import { encode } from "../protocol/index.ts";
import { openState } from "./state.ts";

const state = { card: 'a "4242"', pin: 4242, cards: new Map([["first", { number: "4242" }]]), limit: 10 };

test.each([
  [[{ key: "card" }], 'Expected number but received "a "4242""', "state.card: Expected number but received …"],
  [["card"], 'must be an email (was "a \\"4242\\"")', "state.card: must be an email (was …)"],
  [["pin"], "must be at most 10 (was 4242)", "state.pin: must be at most 10 (was …)"],
  [["cards", "first", "number"], "Expected 'x', received '4242'", "state.cards.first.number: Expected 'x', received …"],
  [["cards"], 'must be valid (was {"number":"4242"})', 'state.cards: must be valid (was {"number":…})'],
  [["missing"], "expected 10 items, received undefined", "state.missing: expected 10 items, received undefined"],
])("a schema's complaint about %j, %s, holds none of the state", async (path, message, shown) => {
  const schema = { "~standard": { validate: () => ({ issues: [{ path, message }] }) } };
  await expect(openState({ schema }, encode(state))).rejects.toMatchObject({
    message: `The state does not fit the agent's schema. ${shown}`,
  });
});
