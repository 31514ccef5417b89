import fc from "fast-check";
import { expect, test } from "vitest";
import { describeError } from "@/sdk/src/protocol";
import examples from "@/sdk/src/protocol/codec/examples.json";
import { abridge } from "./abridge";
import { inLines, inOneLine } from "./readable";
import { errorInOneLine, readError } from "./stored-error";

const python = (name, fields) => ({ $class: `python:${name}`, ...fields });
const secret = { $pausepoint: "secret", value: null };

test.each([
  [examples.python.dataclass, "Order { price: 1.50, due: Date(2027-01-31T09:00:00+00:00), sizes: [Size.SMALL] }"],
  [examples.python.tuple, '[1, "a"]'],
  [examples.python.marker, 'Map { $class: "python:tuple", value: [] }'],
  [python("__main__:main.<locals>.Page[shop.Order]", { n: 1, $unset: ["n"] }), "Page { n: 1 }"],
  [python("shop:Box", { value: 1 }), "Box { value: 1 }"],
  [python("shop:Access", { $member: null, value: 3 }), "Access(3)"],
  [python("date", { value: "2027-01-05" }), 'date("2027-01-05")'],
  [python("time", { value: "09:00:00", zone: "Europe/Paris" }), 'time("09:00:00", "Europe/Paris")'],
  [python("timedelta", { days: 1, seconds: 0 }), "timedelta { days: 1, seconds: 0 }"],
  [python("Counter", { value: { a: 2 } }), "Counter { a: 2 }"],
  [python("deque", { value: [], maxlen: 3 }), "deque []"],
  [python("Decimal", { value: secret }), "Decimal((secret))"],
  [python("Decimal", { value: "1, paid: true" }), 'Decimal("1, paid: true")'],
  [python("Decimal", { value: "1", to: "eve" }), 'Decimal { value: "1", to: "eve" }'],
  [{ order: { $class: "Order", id: "a" } }, '{ order: Order { id: "a" } }'],
  [{ $class: "com.shop.Order", id: "a" }, '{ $class: "com.shop.Order", id: "a" }'],
])("%j reads as %s", (stored, text) => {
  expect(inOneLine(stored)).toBe(text);
});

test("a long value gets a line for each entry", () => {
  const note = "x".repeat(80);
  expect(inLines(python("shop:Order", { note, sizes: [1, 2] }), "Details: ")).toEqual([
    "Details: Order {",
    `  note: "${note}"`,
    "  sizes: [1, 2]",
    "}",
  ]);
});

test("whatever a worker stores under the reserved names can be read", () => {
  const key = fc.constantFrom("$class", "$member", "value", "zone", "name", "message", "$python", "$errors", "$cause");
  const part = fc.oneof(fc.constantFrom("python:", "python:Decimal", "python:a:B"), fc.jsonValue({ maxDepth: 2 }));
  fc.assert(fc.property(fc.dictionary(key, part), (value) => errorInOneLine(value) + inLines(value) !== ""));
});

test.each([
  ["AssertionError", "", "AssertionError"],
  ["KeyError", "'iban'", "KeyError: 'iban'"],
  ["Error", "No such order", "No such order"],
  ["Exception", "", "Exception"],
  ["TypeError", "TypeError: twice", "TypeError: twice"],
])("an error named %s with the message %j reads as %s", (name, message, text) => {
  expect(describeError({ name, message })).toBe(text);
});

test("a stored error keeps what a reader needs, and loses what only rebuilds it", () => {
  const $context = { name: "KeyError", message: "'iban'" };
  const $python = { classes: ["shop:Declined"], args: ["no"], http: { response: { status: 402 } } };
  const stored = { name: "Declined", message: "no", stack: "Traceback\n  File", code: 7, $python, $context };
  expect(readError(stored)).toEqual({
    summary: "Declined: no",
    stack: "Traceback\n  File",
    properties: { code: 7, response: { status: 402 } },
    related: [{ relation: "While handling", error: $context }],
  });
  expect(errorInOneLine(abridge({ ...stored, message: "n".repeat(999) }, 400))).toMatch(/^Declined: “n+…” and/);
  expect(errorInOneLine({ ...stored, message: secret })).toBe("Declined: (secret)");
  expect(errorInOneLine(secret)).toBe("(secret)");
});
