import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { toJson } from "@/sdk/src/protocol";
import { abridge } from "./abridge";
import { diff } from "./diff";
import { formatPath, show } from "./shown";

const changes = (before, after) =>
  diff(toJson(before), toJson(after)).changes.map(({ type, path }) => `${type} ${formatPath("state", path)}`);

describe("diff", () => {
  test("names what was added, changed and removed, at any depth", () => {
    expect(diff({ a: { n: 1 }, gone: null }, { a: { n: 2 }, fresh: false }).changes).toEqual([
      { type: "changed", path: ["a", "n"], before: 1, after: 2 },
      { type: "added", path: ["fresh"], after: false },
      { type: "removed", path: ["gone"], before: null },
    ]);
  });

  test.each([
    ["an append", [1, 2], [1, 2, 3], ["added state[2]"]],
    ["a queue's head", [1, 2, 3], [2, 3], ["removed state[0]"]],
    ["an insertion", [1, 3], [1, 2, 3], ["added state[1]"]],
    ["a sliding window", [1, 2, 3, 4], [2, 3, 4, 5], ["removed state[0]", "added state[3]"]],
    ["an edit in place", [{ n: 1 }, { n: 2 }], [{ n: 1 }, { n: 3 }], ["changed state[1].n"]],
    [
      "a Map by its keys",
      new Map([["a b", 1]]),
      new Map([
        ["z", 0],
        ["a b", 2],
      ]),
      ["added state.z", 'changed state["a b"]'],
    ],
    ["a Set", new Set(["a"]), new Set(["a", "b"]), ["added state[1]"]],
    ["a Date as one value", { at: new Date(0) }, { at: new Date(1) }, ["changed state.at"]],
    ["a change of type", { v: [] }, { v: {} }, ["changed state.v"]],
    ["a field named like the tag", { $pausepoint: "secret" }, { $pausepoint: "x" }, ["changed state.$pausepoint"]],
  ])("sees %s", (_, before, after, expected) => {
    expect(changes(before, after)).toEqual(expected);
  });

  test("finds a change exactly when the values differ", () => {
    const value = fc.json({ maxDepth: 3 }).map((text) => JSON.parse(JSON.stringify(JSON.parse(text))));
    const list = fc.array(fc.nat(2), { maxLength: 6 });
    fc.assert(fc.property(value, (a) => diff(toJson(a), toJson(a)).total === 0));
    fc.assert(
      fc.property(list, list, (a, b) => (diff(a, b).total === 0) === (a.join() === b.join())),
      { numRuns: 2000 },
    );
  });

  test("counts the changes that it does not list", () => {
    const difference = diff([], Array(500).fill(0));
    expect([difference.changes.length, difference.total]).toEqual([100, 500]);
  });
});

describe("abridge", () => {
  test("leaves a small value as it is", () => {
    const value = toJson({ at: new Date(0), ids: new Set([1n]), m: new Map([["k", [undefined]]]), $pausepoint: 1 });
    expect(abridge(value)).toEqual(value);
  });

  test("says how much it left out, and keeps small fields that follow a large one", () => {
    const short = abridge({ rows: Array(50_000).fill("x".repeat(300)), text: "y".repeat(9000), next: 7 });
    expect(show(short.rows.at(-1)).text).toBe(`${(50_001 - short.rows.length).toLocaleString("en-US")} more items`);
    expect(show(short.text).text).toMatch(/and 7,000 more characters$/);
    expect(short.next).toBe(7);
  });

  test("bounds a value that is wide at every level", () => {
    const wide = (depth) => (depth === 0 ? "z".repeat(100) : Array(40).fill(wide(depth - 1)));
    expect(JSON.stringify(abridge(wide(4))).length).toBeLessThan(80_000);
    expect(JSON.stringify(abridge(toJson(new Uint8Array(1e6)))).length).toBeLessThan(200);
  });
});
