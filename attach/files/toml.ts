/** Edits TOML in place, at the positions that its parser gives, so that comments and layout stay. */
import { type AST, getStaticTOMLValue, ParseError, parseTOML } from "toml-eslint-parser";
import { type Format, indentAt, lineEnd, lineStart, type Span, splice } from "./format";
import { isObject } from "./json";
import { UnreadableFile } from "./text-file";

/** A table's header or a key's value, with its path from the top of the file. */
interface Placed<Node> {
  path: string[];
  node: Node;
}

function treeOf(text: string): AST.TOMLProgram {
  try {
    return parseTOML(text, { tomlVersion: "1.1" });
  } catch (error) {
    if (!(error instanceof ParseError)) throw error;
    throw new UnreadableFile(`line ${error.lineNumber} is not valid TOML (${error.message})`);
  }
}

function partsOf(text: string) {
  const tables: Placed<AST.TOMLTable>[] = [];
  const pairs: Placed<AST.TOMLKeyValue>[] = [];
  function visit(parentPath: string[], body: (AST.TOMLKeyValue | AST.TOMLTable)[]): void {
    for (const node of body) {
      if (node.type === "TOMLTable") {
        const path = node.resolvedKey.map(String);
        tables.push({ path, node });
        visit(path, node.body);
      } else {
        const path = [...parentPath, ...getStaticTOMLValue(node.key)];
        pairs.push({ path, node });
        if (node.value.type === "TOMLInlineTable") visit(path, node.value.body);
      }
    }
  }
  visit([], treeOf(text).body[0].body);
  return { tables, pairs };
}

const isWithin = (path: string[], outer: string[]) => outer.every((key, index) => path[index] === key);

function pairAt(text: string, path: string[]): AST.TOMLKeyValue | undefined {
  return partsOf(text).pairs.find((pair) => pair.path.length === path.length && isWithin(pair.path, path))?.node;
}

/** JSON's escapes are TOML's too, except that TOML also wants one for the delete character. */
const quote = (word: string) => JSON.stringify(word).replaceAll("\x7f", "\\u007f");
const printKey = (key: string) => (/^[\w-]+$/.test(key) ? key : quote(key));

function print(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(print).join(", ")}]`;
  if (!isObject(value)) return typeof value === "string" ? quote(value) : String(value);
  const pairs = Object.entries(value).map(([key, each]) => `${printKey(key)} = ${print(each)}`);
  return `{ ${pairs.join(", ")} }`;
}

/** A new key goes after the last key of its table, and is written as that one is. So the table must have a key. */
function set(file: string, path: string[], value: unknown): string {
  const old = pairAt(file, path);
  if (old) return splice(file, ...old.value.range, print(value));
  const text = remove(file, path);
  const isSibling = (other: string[]) => other.length === path.length && isWithin(other, path.slice(0, -1));
  const sibling = partsOf(text).pairs.findLast((pair) => isSibling(pair.path))?.node as AST.TOMLKeyValue;
  const [start, end] = sibling.range;
  const dottedPrefix = text.slice(start, sibling.key.keys.at(-1)?.range[0]);
  const pair = `${dottedPrefix}${printKey(path.at(-1) ?? "")} = ${print(value)}`;
  if (sibling.parent.type === "TOMLInlineTable") return splice(text, end, end, `, ${pair}`);
  const endOfLine = end + text.slice(end).search(/\r?\n|$/);
  return splice(text, endOfLine, endOfLine, lineEnd(text) + indentAt(text, start) + pair);
}

/** A value may be spread over a table of its own and several dotted keys, so this removes one part at a time. */
function remove(text: string, path: string[]): string {
  const { tables, pairs } = partsOf(text);
  const part = [...pairs, ...tables].find((each) => isWithin(each.path, path))?.node;
  if (!part) return text;
  const [start, end] =
    part.parent.type === "TOMLInlineTable" ? withComma(text, part.range) : withLine(text, part.range);
  return remove(splice(text, start, end, ""), path);
}

function withComma(text: string, [start, end]: Span): Span {
  const after = /^\s*,[ \t]*/.exec(text.slice(end));
  return after ? [start, end + after[0].length] : [text.slice(0, start).replace(/,\s*$/, "").length, end];
}

/** Takes the whole line, unless it has a comment. */
function withLine(text: string, [start, end]: Span): Span {
  const [, spaces = "", rest] = /^([ \t]*)(#?)/.exec(text.slice(end)) ?? [];
  if (rest) return [start, end + spaces.length];
  const first = lineStart(text, start);
  return [text.slice(0, first).replace(/\r?\n$/, "").length, end + spaces.length];
}

export const toml: Format = {
  parse: (text) => getStaticTOMLValue(treeOf(text)),
  set,
  remove,
  listAt(text, path) {
    const list = pairAt(text, path)?.value as AST.TOMLArray;
    return { start: list.range[0], items: list.elements.map(({ range }) => range) };
  },
  quote,
};
