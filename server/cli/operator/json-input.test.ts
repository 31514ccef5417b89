import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "@/test/support/scratch";
import { readJsonFile } from "./json-input";

async function read(content) {
  const path = join(scratchFolder(), "input.json");
  await writeFile(path, content);
  return readJsonFile(path);
}

const value = { customer: "Zoë 東京 😀", orders: [1, 2.5, Number.MAX_SAFE_INTEGER] };
const text = JSON.stringify(value, null, 2);
const windows = `\ufeff${text.replaceAll("\n", "\r\n")}\r\n`;

test.for([
  ["UTF-8", text],
  ["UTF-8 with a byte-order mark and CRLF", windows],
  ["UTF-16, as PowerShell redirects it", Buffer.from(windows, "utf16le")],
  ["big-endian UTF-16", Buffer.from(windows, "utf16le").swap16()],
])("reads %s", async ([, content]) => {
  expect(await read(content)).toEqual(value);
});

test.for([
  ["a comma too many", '{\r\n  "a": 1,\r\n}', /line 3, column 1: .*comma too many/],
  ["a missing comma", '{\n  "a": 1\n  "b": 2\n}', /line 3, column 3: a comma is missing/],
  ["curly quotes", '{\n  "a": “b”\n}', /line 2, column 8: .*straight double quotes/],
  ["Python's NaN", '{\n"a": NaN}', /line 2, column 6: JSON has no NaN/],
  ["a Markdown fence", "```json\n{}\n```", /line 1, column 1: remove the Markdown fence/],
  ["a comment", '{\n  // why\n  "a": 1 }', /line 2, column 3: JSON has no comments/],
  ["a Windows path", '{\n"a": "C:\\data"}', /line 2, .*backslash/],
  ["one value a line", '{"a":1}\n{"a":2}', /line 2, column 1: there is more after the end/],
  ["a file that is cut off", '{"a": [1,\n2', /line 2, .*closing \] is missing/],
  ["a name given twice", '{"a": {"b": 1},\n"b": 2, "a": 3}', /line 2, column 9: "a" is given twice/],
  ["an id that would be rounded", '{\n"id": 9007199254740993}', /line 2, .*9007199254740993 is too large/],
  ["a number that would become null", "1e999", /too large/],
  ["Windows-1252", Buffer.from('{\n"name": "Zoë"}', "latin1"), /line 2, column 12: .*Save the file as UTF-8/],
  ["UTF-16 with no mark", Buffer.from(text, "utf16le"), /line 1, .*Save the file as UTF-8/],
  ["endless nesting", "[".repeat(100_000), /line 1, column 201: .*200 deep/],
  ["nothing", "\ufeff\r\n", /is empty/],
])("says what is wrong with %s, and where", async ([, content, message]) => {
  await expect(read(content)).rejects.toThrow(message);
});
