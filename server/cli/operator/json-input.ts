import { readFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { type ParseErrorCode, printParseErrorCode, visit } from "jsonc-parser";
import { limits } from "@/sdk/src/protocol/limits";
import { usageError } from "./command";

const problems: Partial<Record<ReturnType<typeof printParseErrorCode>, string>> = {
  InvalidNumberFormat: "this is not a JSON number",
  UnexpectedEndOfNumber: "this is not a JSON number",
  PropertyNameExpected: "a name in double quotes is missing, or there is a comma too many",
  ValueExpected: "a value is missing, or there is a comma too many",
  ColonExpected: "a colon is missing",
  CommaExpected: "a comma is missing before this",
  CloseBraceExpected: "a closing } is missing",
  CloseBracketExpected: "a closing ] is missing",
  EndOfFileExpected: "there is more after the end of the value. Put several values in one [list]",
  InvalidCommentToken: "JSON has no comments",
  UnexpectedEndOfString: "this text has no closing quote on its line",
  InvalidEscapeCharacter: "a backslash in text must be written \\\\",
  InvalidUnicode: "\\u needs four hexadecimal digits. A backslash in text must be written \\\\",
  InvalidCharacter: "a tab or another control character in text must be escaped",
};

function problemOf(code: ParseErrorCode, written: string): string {
  const known = problems[printParseErrorCode(code)];
  if (known) return known;
  if (written.startsWith("```")) return "remove the Markdown fence around the JSON";
  if (/^(NaN|Infinity)$/.test(written)) return `JSON has no ${written}. Write null, or a number`;
  return `${written.slice(0, 30)} is not JSON. Text and names go in straight double quotes`;
}

/**
 * Parses JSON, and names the line and column of any mistake. It also refuses what `JSON.parse` would silently change: a
 * name that is given twice, and a number that is too large.
 */
export function parseJson(text: string, source: string): unknown {
  function refuse(offset: number, problem: string): never {
    const lines = text.slice(0, offset).split(/\r\n?|\n/);
    throw usageError(`${source}, line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1}: ${problem}.`);
  }

  if (text.trim() === "") throw usageError(`${source} is empty. It should hold one JSON value.`);
  const undecoded = text.search(/[\0\ufffd]/);
  if (undecoded >= 0) refuse(undecoded, "this character could not be read. Save the file as UTF-8");

  const open: Set<string>[] = [];
  const enter = (offset: number): void => {
    if (open.push(new Set()) > limits.nesting) refuse(offset, `values may nest ${limits.nesting} deep at most`);
  };
  const leave = (): void => void open.pop();
  visit(
    text,
    {
      onObjectBegin: enter,
      onArrayBegin: enter,
      onObjectEnd: leave,
      onArrayEnd: leave,
      onObjectProperty(name, offset) {
        if (open.at(-1)?.has(name)) refuse(offset, `"${name}" is given twice in one object`);
        open.at(-1)?.add(name);
      },
      onLiteralValue(value, offset, length) {
        if (typeof value !== "number") return;
        const written = text.slice(offset, offset + length);
        const isKept = /^-?\d+$/.test(written) ? Number.isSafeInteger(value) : Number.isFinite(value);
        if (!isKept) refuse(offset, `${written} is too large to keep exactly. Put it in double quotes`);
      },
      onError: (code, offset, length) => refuse(offset, problemOf(code, text.slice(offset, offset + length))),
    },
    { disallowComments: true },
  );
  return JSON.parse(text);
}

const readProblems: Record<string, string> = {
  ENOENT: "there is no such file. For JSON on the command line, use --data",
  EISDIR: "it is a folder",
  EACCES: "you may not read it",
};

/** The path `-` means standard input. The text is read as UTF-8, unless a byte-order mark says that it is UTF-16. */
export async function readJsonFile(path: string): Promise<unknown> {
  const source = path === "-" ? "Standard input" : path;
  const bytes = await (path === "-" ? buffer(process.stdin) : readFile(path)).catch((error: NodeJS.ErrnoException) => {
    throw usageError(`Cannot read ${source}: ${readProblems[error.code ?? ""] ?? error.message}.`);
  });
  return parseJson(legacyHookDecode(bytes), source);
}
