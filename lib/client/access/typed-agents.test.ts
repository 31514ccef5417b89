import { expect, test } from "vitest";
import { readTypedAgents } from "./typed-agents";

const declared = ["refunds", "researcher"];

test("a declared agent's spelling is taken, and other names are kept with a warning", () => {
  const { agents, warning } = readTypedAgents("Refunds, reserch er, refunds", declared);
  expect(agents).toEqual(["refunds", "reserch", "er"]);
  expect(warning).toContain('"Refunds" is taken as "refunds". No worker has declared "reserch" or "er",');
});

test.each([
  ["*", declared],
  ["refunds,researcher", declared],
  ["Refunds", undefined],
])("%s has no warning, given %j", (text, known) => {
  expect(readTypedAgents(text, known)).toEqual({ agents: text.split(","), warning: "" });
});
