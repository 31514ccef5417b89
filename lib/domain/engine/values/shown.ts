import type { Json } from "@/sdk/src/protocol";

const TAG_KEY = "$pausepoint";

export type PathSegment = string | number;

/** A value in the JSON form of the stored encoding, as a person would read it. */
export type Shown =
  | { kind: "branch"; type: "object" | "array" | "Map" | "Set"; entries: [PathSegment, Json][] }
  | { kind: "string" | "literal"; text: string }
  /** Stands in for something that is not here. */
  | { kind: "secret" | "erased" | "unreadable" | "cut"; text: string };

export function tagOf(value: Json): { tag: string; inner: Json } | null {
  if (value === null || typeof value !== "object" || Array.isArray(value)) return null;
  const tag = value[TAG_KEY];
  return typeof tag === "string" ? { tag, inner: value.value ?? null } : null;
}

export function withTag(tag: string, inner: Json): Json {
  return { [TAG_KEY]: tag, value: inner };
}

export function show(value: Json): Shown {
  if (typeof value === "string") return { kind: "string", text: value };
  if (value === null || typeof value !== "object") return { kind: "literal", text: String(value) };
  if (Array.isArray(value)) return { kind: "branch", type: "array", entries: [...value.entries()] };
  const tagged = tagOf(value);
  return tagged
    ? showTagged(tagged.tag, tagged.inner)
    : { kind: "branch", type: "object", entries: Object.entries(value) };
}

function showTagged(tag: string, inner: Json): Shown {
  const items = Array.isArray(inner) ? inner : [];
  switch (tag) {
    case "secret":
      return { kind: "secret", text: "secret" };
    case "erased":
      return { kind: "erased", text: "erased" };
    case "unreadable":
      return { kind: "unreadable", text: "damaged: the stored bytes cannot be read" };
    case "cut":
      return { kind: "cut", text: String(inner) };
    case "object":
      return { kind: "branch", type: "object", entries: Object.entries(inner ?? {}) };
    case "Set":
      return { kind: "branch", type: "Set", entries: [...items.entries()] };
    case "Map":
      return { kind: "branch", type: "Map", entries: mapEntries(items) };
    case "undefined":
      return { kind: "literal", text: "undefined" };
    case "number":
      return { kind: "literal", text: String(inner) };
    case "bigint":
      return { kind: "literal", text: `${inner}n` };
    case "Date":
      return { kind: "literal", text: `Date(${inner ?? "invalid"})` };
    default:
      return { kind: "literal", text: `${tag}(base64 ${inner})` };
  }
}

/** A Map reads as an object if its keys are text, and as a list of pairs if not. */
function mapEntries(pairs: Json[]): [PathSegment, Json][] {
  const byText = pairs.every((pair) => !Array.isArray(pair) || typeof pair[0] === "string");
  return pairs.map((pair, index) =>
    byText && Array.isArray(pair) ? [String(pair[0]), pair[1] ?? null] : [index, pair],
  );
}

export function formatPath(root: string, path: readonly PathSegment[]): string {
  const parts = path.map((segment) =>
    typeof segment === "string" && /^[A-Za-z_$][\w$]*$/.test(segment) ? `.${segment}` : `[${JSON.stringify(segment)}]`,
  );
  return root + parts.join("");
}
