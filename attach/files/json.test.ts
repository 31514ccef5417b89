import { expect, test } from "vitest";
import { parseJson, removeJson, setJson } from "./json";

const files = {
  "two spaces": '{\n  "a": [1, 2],\n  "b": {\n    "c": true\n  }\n}\n',
  "tabs and CRLF": '{\r\n\t"a": [\r\n\t\t1\r\n\t],\r\n\t"b": {}\r\n}',
  "one line": '{"a":[],"b":{"c":true}}',
  comments:
    '// top\n{\n  "a": [1 /* , */], // list, of one\n  "b": {\n    "c": true // why, oh why\n    // last\n  }\n}\n',
  "trailing commas": '{\n  "a": [1, 2,],\n  "b": {\n    "c": true, // why\n  },\n}\n',
  "only a comment inside": '{\n  "a": [],\n  "b": {\n    // none yet\n  }\n}\n',
};

test.each(Object.entries(files))("removing what was added gives back the same bytes: %s", (_, text) => {
  const value = { list: ["x", 'a "quoted",\n line'] };
  const { a, b } = parseJson(text);
  for (const [path, expected] of [
    [["new"], { a, b, new: value }],
    [["b", "new"], { a, b: { ...b, new: value } }],
    [["a", a.length], { a: [...a, value], b }],
  ]) {
    const edited = setJson(text, path, value);
    expect(parseJson(edited)).toEqual(expected);
    expect(removeJson(edited, path)).toBe(text);
  }
});

test.each(Object.entries(files))("any member can be removed: %s", (_, text) => {
  const { a, b } = parseJson(text);
  expect(parseJson(removeJson(text, ["a"]))).toEqual({ b });
  expect(parseJson(removeJson(text, ["b"]))).toEqual({ a });
  expect(parseJson(removeJson(text, ["a", 0]))).toEqual({ a: a.slice(1), b });
  expect(parseJson(removeJson(text, ["b", "c"]))).toEqual({ a, b: {} });
});

test("an addition follows the file's indentation and line ends, and leaves a comment on its line", () => {
  expect(setJson('{\r\n\t"a": 1 // one\r\n}', ["b", "c", -1], 2)).toBe(
    '{\r\n\t"a": 1, // one\r\n\t"b": {\r\n\t\t"c": [\r\n\t\t\t2\r\n\t\t]\r\n\t}\r\n}',
  );
  expect(setJson(undefined, ["a"], 1)).toBe('{\n  "a": 1\n}\n');
});

test.each([
  ['{\n  "a": 1\n  "b": 2\n}', "line 3 is not valid JSON (comma expected)"],
  ['{\n  "a": 1,\n  "a": 2\n}', 'line 3 repeats the key "a"'],
  ["[]", "it does not hold a JSON object"],
])("%j is refused", (text, message) => {
  expect(() => parseJson(text)).toThrow(message);
});
