/** Holds the Python SDK to this one. sdk-python/tests/test_values.py reads the same examples. */
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { fromJson, toJson } from "./codec/index.ts";
import { limits } from "./limits.ts";

const read = (path) => readFileSync(new URL(path, import.meta.url), "utf8");
const examples = JSON.parse(read("codec/examples.json"));
const due = new Date("2027-01-31T09:00:00Z");

test("reads what Python writes", () => {
  expect(fromJson(examples.python)).toMatchObject({
    dataclass: { price: { value: "1.50" }, due, sizes: [{ value: "s" }] },
    tuple: { value: [1, "a"] },
    bytes: Uint8Array.of(104, 105),
    set: new Set([1, 2]),
    keys: new Map([[1, null]]),
    numbers: [2n ** 64n, -0, Number.NaN, 0.5],
    text: "é\0\ud800",
    marker: expect.any(Map),
    tag: { $pausepoint: "Date" },
  });
});

test("passes Python's values on, changing only how a date is written", () => {
  const passedOn = JSON.stringify(toJson(fromJson(examples.python)));
  expect(passedOn).toBe(JSON.stringify(examples.python).replace("+00:00", ".000Z"));
});

test("writes what Python reads", () => {
  const values = {
    undefined: undefined,
    buffers: [Buffer.from("hi"), Uint8Array.of(104, 105).buffer],
    dates: [due, new Date(Number.NaN), new Date(8.64e15)],
    unhashable: [new Set([{ a: 1 }]), new Map([[[1], 2]]), new Set([1, true])],
    marker: { $class: "com.shop.Order" },
  };
  expect(toJson(values)).toStrictEqual(examples.typescript);
});

test("Python has the same limits", () => {
  const source = read("../../../sdk-python/src/pausepoint/_limits.py").replaceAll("_MIB", String(2 ** 20));
  const stated = [...source.matchAll(/^([A-Z_]+) = (.+)$/gm)].map(([, name, product]) => [
    name.toLowerCase().replace(/_(.)/g, (_, letter) => letter.toUpperCase()),
    product.split("*").reduce((total, factor) => total * Number(factor.replaceAll("_", "")), 1),
  ]);
  expect(stated.length).toBeGreaterThan(10);
  expect(limits).toMatchObject(Object.fromEntries(stated));
});
