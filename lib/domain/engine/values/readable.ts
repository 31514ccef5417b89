/** Stored values as a person reads them. Nothing here can be turned back, so the API keeps the stored form. */
import type { Json } from "@/sdk/src/protocol";
import { formatPath, type PathSegment, type Shown, show, tagOf } from "./shown";

type Entries = [PathSegment, Json][];

export type Readable =
  | Exclude<Shown, { kind: "branch" }>
  /** `name` is that of its class, if it is no plain list or object. */
  | { kind: "branch"; name?: string; isList: boolean; entries: Entries };

const PYTHON = "python:";
const IDENTIFIER = /^[\p{ID_Start}_]\p{ID_Continue}*$/u;
/** Fields that only help Python to make the same object again. */
const BOOKKEEPING = ["$class", "$unset"];
const WRAPPER_FIELDS = ["$class", "$member", "value", "zone", "fold", "maxlen", "factory"];
const LINE_LENGTH = 80;

export function fieldsOf(value: Json | undefined): Record<string, Json> | undefined {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !tagOf(value) ? value : undefined;
}

export function readable(value: Json): Readable {
  const instance = readInstance(fieldsOf(value) ?? {});
  if (instance) return instance;
  const shown = show(value);
  if (shown.kind !== "branch") return shown;
  const { type, entries } = shown;
  const name = type === "Map" || type === "Set" ? type : undefined;
  return { kind: "branch", name, isList: type === "array" || type === "Set", entries };
}

/** A stored object names its module too, as in `python:shop:Order`. An operation's argument has only `Order`. */
function readInstance(fields: Record<string, Json>): Readable | undefined {
  const { $class, $member, value } = fields;
  if (typeof $class !== "string") return undefined;
  const isPython = $class.startsWith(PYTHON);
  const name = isPython ? $class.replace(/\[.*/s, "").split(/[:.]/).at(-1) : $class;
  if (name === undefined || !IDENTIFIER.test(name)) return undefined;
  // An object with any further field is shown in full, so that a short form hides nothing from an operator.
  if (isPython && value !== undefined && Object.keys(fields).every((key) => WRAPPER_FIELDS.includes(key))) {
    if (typeof $member === "string") return { kind: "literal", text: `${name}.${nameOfField($member)}` };
    if ($member === null || $class === PYTHON + name) return readWrapper(name, value, fields.zone);
  }
  const hidden = isPython ? BOOKKEEPING : ["$class"];
  const entries = Object.entries(fields).filter(([key]) => !hidden.includes(key));
  return { kind: "branch", name, isList: false, entries };
}

/** An object that is stored as one simpler value, as a Decimal is as text and a deque is as a list. */
function readWrapper(name: string, value: Json, zone: Json | undefined): Readable {
  const inner = readable(value);
  if (inner.kind === "branch") return { ...inner, name: name === "tuple" ? undefined : name };
  if (name === "Decimal" && inner.kind === "string" && !Number.isNaN(Number(inner.text)))
    return { kind: "literal", text: inner.text };
  const parts = zone === undefined ? [value] : [value, zone];
  return { kind: "literal", text: `${name}(${parts.map(inOneLine).join(", ")})` };
}

const nameOfField = (name: PathSegment): string => formatPath("", [name]).replace(/^[.[]|\]$/g, "");

/** A value on one line, as its author would write it. */
export function inOneLine(value: Json): string {
  const read = readable(value);
  if (read.kind === "string") return JSON.stringify(read.text);
  if (read.kind === "literal" || read.kind === "cut") return read.text;
  if (read.kind !== "branch") return `(${read.text})`;
  const { name, isList, entries } = read;
  const items = entries.map(([key, item]) => (isList ? "" : `${nameOfField(key)}: `) + inOneLine(item)).join(", ");
  return (name ? `${name} ` : "") + (isList ? `[${items}]` : items ? `{ ${items} }` : "{}");
}

/** As `inOneLine`, but a long list or object gets a line for each entry. */
export function inLines(value: Json, prefix = ""): string[] {
  const line = inOneLine(value);
  const read = readable(value);
  if (line.length <= LINE_LENGTH || read.kind !== "branch") return [prefix + line];
  const { name, isList, entries } = read;
  const inner = entries.flatMap(([key, item]) => inLines(item, isList ? "" : `${nameOfField(key)}: `));
  const [open, close] = isList ? (["[", "]"] as const) : (["{", "}"] as const);
  return [prefix + (name ? `${name} ` : "") + open, ...inner.map((each) => `  ${each}`), close];
}
