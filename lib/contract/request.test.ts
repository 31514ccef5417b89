import { expect, test } from "vitest";
import { requestOf } from "./request";

test("a command's path takes its parameters, and its body the other fields", () => {
  expect(requestOf("resolveEffect", { runId: "r", effectId: "e", happened: false })).toEqual({
    method: "POST",
    path: "/runs/r/effects/e/resolve",
    body: { happened: false },
  });
});

test("a query leaves out what is empty, repeats a list's name, and is the same in any order", () => {
  const expected = { method: "GET", path: "/runs?label=a%3D1&label=b%3D2%2C3&limit=5" };
  expect(requestOf("listRuns", { limit: 5, q: "", cursor: undefined, label: ["a=1", "b=2,3"] })).toEqual(expected);
  expect(requestOf("listRuns", { label: ["a=1", "b=2,3"], limit: 5 })).toEqual(expected);
});

test("a parameter stays one segment of the path", () => {
  expect(requestOf("getAgent", { agent: "a/../b?c#d" }).path).toBe("/agents/a%2F..%2Fb%3Fc%23d");
});
