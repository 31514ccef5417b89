/**
 * Edits JSON, which may have comments and trailing commas, and leaves every other byte alone. The parser's own `modify`
 * would not: it reformats neighbouring lines, and drops the comments beside what it removes.
 */
import {
  findNodeAtLocation,
  type JSONPath,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser";
import { type Format, indentAt, lineEnd, splice } from "./format";
import { UnreadableFile } from "./text-file";

export type JsonObject = Record<string, unknown>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** A missing or blank file counts as an empty object. */
function orEmpty(text: string | undefined): string {
  return text?.trim() ? text : "{}\n";
}

function treeOf(text: string): Node {
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true });
  if (errors[0]) {
    const problem = printParseErrorCode(errors[0].error).replace(/\B[A-Z]/g, " $&");
    throw new UnreadableFile(`line ${lineAt(text, errors[0].offset)} is not valid JSON (${problem.toLowerCase()})`);
  }
  if (root?.type !== "object") throw new UnreadableFile("it does not hold a JSON object");
  return root;
}

/** A key that is there twice is refused, since an edit could go to the one that the file's program ignores. */
function valueIn(text: string, node: Node): unknown {
  const children = node.children ?? [];
  if (node.type === "array") return children.map((child) => valueIn(text, child));
  if (node.type !== "object") return node.value;
  const entries = new Map<string, unknown>();
  for (const { children: [key, value] = [], offset } of children) {
    if (entries.has(key?.value))
      throw new UnreadableFile(`line ${lineAt(text, offset)} repeats the key "${key?.value}"`);
    entries.set(key?.value, value && valueIn(text, value));
  }
  return Object.fromEntries(entries);
}

export function parseJson(text: string | undefined): JsonObject {
  const source = orEmpty(text);
  return valueIn(source, treeOf(source)) as JsonObject;
}

/** Sets a value, with any parents that it lacks. The index -1, or any past the end, appends to a list. */
export function setJson(file: string | undefined, path: JSONPath, value: unknown): string {
  const text = orEmpty(file);
  const root = treeOf(text);
  const old = findNodeAtLocation(root, path);
  if (old) {
    const isInline = old.children?.length ? !spansLines(text, old) : !spansLines(text, containerOf(old));
    return splice(text, old.offset, endOf(old), print(text, value, isInline ? undefined : indentAt(text, old.offset)));
  }
  const key = path.at(-1) ?? "";
  const parentPath = path.slice(0, -1);
  const parent = findNodeAtLocation(root, parentPath);
  if (!parent) return setJson(text, parentPath, typeof key === "number" ? [value] : { [key]: value });
  if (parent.type !== (typeof key === "number" ? "array" : "object")) {
    throw new UnreadableFile(`"${parentPath.join(".")}" is not ${typeof key === "number" ? "a list" : "an object"}`);
  }
  return append(text, parent, typeof key === "number" ? "" : `${JSON.stringify(key)}: `, value);
}

/** Removes a property or a list's item, if it is there. It takes away exactly what `setJson` added. */
export function removeJson(text: string, path: JSONPath): string {
  const node = findNodeAtLocation(treeOf(orEmpty(text)), path);
  if (!node) return text;
  const member = node.parent?.type === "property" ? node.parent : node;
  const container = containerOf(node);
  const siblings = container.children ?? [];
  const previous = siblings[siblings.indexOf(member) - 1];
  const inside = text.slice(container.offset + 1, member.offset) + text.slice(endOf(member), endOf(container) - 1);
  if (/^[\s,]*$/.test(inside)) return splice(text, container.offset + 1, endOf(container) - 1, "");

  const comma = commaAfter(text, member);
  const rest = comma === undefined ? text : splice(text, comma, comma + 1, "");
  const start = text.slice(0, member.offset).trimEnd().length;
  const restOfLine = /^[ \t]*(.?)/.exec(rest.slice(endOf(member))) ?? [""];
  // What follows on the same line must keep the line break before it, or it could become part of a comment.
  const keepsPlace = restOfLine[1] && (!previous || /[\r\n]/.test(text.slice(start, member.offset)));
  const removed = keepsPlace
    ? splice(rest, member.offset, endOf(member) + restOfLine[0].length - 1, "")
    : splice(rest, start, endOf(member), "");
  const spareComma = comma === undefined && previous ? commaAfter(text, previous) : undefined;
  return spareComma === undefined ? removed : splice(removed, spareComma, spareComma + 1, "");
}

function append(text: string, container: Node, label: string, value: unknown): string {
  const close = endOf(container) - 1;
  const afterContents = text.slice(0, close).trimEnd().length;
  const last = container.children?.at(-1);
  const outer = indentAt(text, container.offset);
  const startsLine = last && /[\r\n][ \t]*$/.test(text.slice(container.offset, last.offset));
  const indent = startsLine ? indentAt(text, last.offset) : outer + indentUnit(text);
  const onNewLine = lineEnd(text) + indent + label + print(text, value, indent);
  if (!last) return splice(text, afterContents, close, onNewLine + lineEnd(text) + outer);

  const member = /[\r\n]/.test(text.slice(afterContents, close)) ? onNewLine : ` ${label}${print(text, value)}`;
  if (commaAfter(text, last) !== undefined) return splice(text, afterContents, afterContents, `${member},`);
  return splice(splice(text, afterContents, afterContents, member), endOf(last), endOf(last), ",");
}

/** Without an indent, on one line. */
function print(text: string, value: unknown, indent?: string): string {
  if (indent === undefined) return JSON.stringify(value, null, 1).replace(/(,?)\n */g, (_, comma) => comma && ", ");
  return JSON.stringify(value, null, indentUnit(text)).replaceAll("\n", lineEnd(text) + indent);
}

function commaAfter(text: string, node: Node): number | undefined {
  const container = containerOf(node);
  const next = container.children?.find(({ offset }) => offset > node.offset);
  const gap = text.slice(endOf(node), next?.offset ?? endOf(container));
  const index = gap.replace(/\/\/.*|\/\*[\s\S]*?\*\//g, (comment) => " ".repeat(comment.length)).indexOf(",");
  return index < 0 ? undefined : endOf(node) + index;
}

const containerOf = ({ parent }: Node) => (parent?.type === "property" ? parent.parent : parent) as Node;
const endOf = (node: Node) => node.offset + node.length;
const spansLines = (text: string, node: Node) => /[\r\n]/.test(text.slice(node.offset, endOf(node)));
const lineAt = (text: string, offset: number) => text.slice(0, offset).split(/\r\n?|\n/).length;
const indentUnit = (text: string) => /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";

export const json: Format = {
  parse: parseJson,
  set: setJson,
  remove: removeJson,
  listAt(text, path) {
    const { offset, children = [] } = findNodeAtLocation(treeOf(text), path) as Node;
    return { start: offset, items: children.map((item) => [item.offset, endOf(item)]) };
  },
  quote: (word) => JSON.stringify(word),
};
