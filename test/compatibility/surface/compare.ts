import { isDeepStrictEqual } from "node:util";
import type { Shape, Signature, Surface } from "./shape";

/**
 * Who makes a value decides what may change. A value that Pausepoint takes may not become stricter, and one that it
 * gives may not become vaguer. An exported type can be used `either` way, so it is only checked for what has gone; the
 * functions that use it check the rest.
 */
type Direction = "takes" | "gives" | "either";

const opposite = { takes: "gives", gives: "takes", either: "either" } as const;
const lowerLimits = ["minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties"];
const upperLimits = ["maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties"];

/** Gives one sentence for each promise of `released` that `present` breaks. Additions break none. */
export function findBreaks(released: Surface, present: Surface): string[] {
  const comparison = new Comparison(released, present);
  return Object.entries(released.sections).flatMap(([section, promises]) =>
    Object.entries(promises).flatMap(([name, shape]) => {
      const now = present.sections[section]?.[name];
      const direction = section === "sdk-types" ? "either" : "gives";
      const breaks = now ? comparison.compare(shape, now, direction) : [" has gone"];
      return breaks.map((rest) => `${section}: ${name}${rest}`);
    }),
  );
}

/** Each method gives the ends of sentences, such as ` > reason has gone`, and its caller puts the path in front. */
class Comparison {
  /** The pairs that are being compared further up, so that a recursive type ends. */
  private readonly underWay: [Shape, Shape, Direction][] = [];

  constructor(
    private readonly released: Surface,
    private readonly present: Surface,
  ) {}

  compare(before: Shape, after: Shape, direction: Direction): string[] {
    if (this.underWay.some(([old, now, way]) => old === before && now === after && way === direction)) return [];
    this.underWay.push([before, after, direction]);
    const breaks = this.compareAlternatives(
      alternativesOf(before, this.released),
      alternativesOf(after, this.present),
      direction,
    );
    this.underWay.pop();
    const hasNewDefault = "default" in before && !isDeepStrictEqual(before.default, after.default);
    if (direction === "takes" && hasNewDefault) breaks.push(` no longer defaults to ${JSON.stringify(before.default)}`);
    return breaks;
  }

  private compareAlternatives(before: Shape[], after: Shape[], direction: Direction): string[] {
    const [wasAnything, isAnything] = [before, after].map((shapes) => shapes.some(({ type }) => !type));
    if (wasAnything) return direction === "takes" && !isAnything ? [" no longer takes every value"] : [];
    if (isAnything) return direction === "takes" ? [] : [" can now be any value"];

    const lost = before.flatMap((old) => {
      // A program that was ready for an answer of null is not hurt if it never gets one.
      if (direction !== "takes" && (old.type === "null" || old.type === "undefined")) return [];
      const candidates = after.filter((now) => standsFor(old, now, direction));
      if (candidates.length === 0) return [` can no longer be ${nameOf(old)}`];
      const tag = tagOf(old) && before.length > 1 ? ` > (${tagOf(old)})` : "";
      return fewest(candidates.map((now) => this.compareParts(old, now, direction))).map((rest) => tag + rest);
    });
    // An answer may gain codes and kinds of object, but not a type, such as null, that its reader has never met.
    const unexpected =
      direction === "gives" ? after.filter((now) => !before.some((old) => includesType(old, now))) : [];
    return [...new Set([...lost, ...unexpected.map(({ type }) => ` can now be ${type}`)])];
  }

  private compareParts(before: Shape, after: Shape, direction: Direction): string[] {
    const inside = (name: string, old: unknown, now: unknown) =>
      isShape(old) || isShape(now)
        ? this.compare(isShape(old) ? old : {}, isShape(now) ? now : {}, direction).map((rest) => ` > ${name}${rest}`)
        : [];
    // The type of an empty object says that each of its fields is `never`. Such an answer may gain fields like any other.
    const values = before.additionalProperties;
    const mayGainFields = direction === "gives" && isShape(values) && values.anyOf?.length === 0;
    return [
      ...Object.entries(before.properties ?? {}).flatMap(([name, old]) =>
        after.properties?.[name] ? inside(name, asSent(name, old), after.properties[name]) : [` > ${name} has gone`],
      ),
      ...compareRequired(before, after, direction),
      ...inside("items", before.items, after.items),
      ...(mayGainFields ? [] : inside("values", before.additionalProperties, after.additionalProperties)),
      ...(direction === "takes" && after.propertyNames ? inside("keys", namesOf(before), namesOf(after)) : []),
      ...(before.typeArguments ?? []).flatMap((old, at) => inside(`${before.type}`, old, after.typeArguments?.[at])),
      ...(before.signatures ?? []).flatMap((old) =>
        fewest((after.signatures ?? []).map((now) => this.compareSignatures(old, now, direction))),
      ),
      ...compareLimits(before, after, direction),
    ];
  }

  private compareSignatures(before: Signature, after: Signature, direction: Direction): string[] {
    return [
      ...this.compare(before.takes, after.takes, opposite[direction]),
      ...this.compare(before.gives, after.gives, direction).map((rest) => ` > result${rest}`),
    ];
  }
}

function compareRequired(before: Shape, after: Shape, direction: Direction): string[] {
  const [was, is] = [before.required ?? [], after.required ?? []];
  if (direction === "takes")
    return is.filter((name) => !was.includes(name)).map((name) => ` > ${name} is now required`);
  if (direction === "either") return [];
  return was
    .filter((name) => after.properties?.[name] && !is.includes(name))
    .map((name) => ` > ${name} may now be absent`);
}

function compareLimits(before: Shape, after: Shape, direction: Direction): string[] {
  if (direction !== "takes") {
    return before.format && before.format !== after.format ? [` no longer has the format ${before.format}`] : [];
  }
  const tightened = [
    ...lowerLimits.filter((name) => Number(after[name]) > Number(before[name] ?? Number.NEGATIVE_INFINITY)),
    ...upperLimits.filter((name) => Number(after[name]) < Number(before[name] ?? Number.POSITIVE_INFINITY)),
    // Nothing here can tell whether one pattern allows all that another does, so any change counts.
    ...["pattern", "format", "multipleOf"].filter((name) => name in after && after[name] !== before[name]),
  ];
  const isNowClosed = after.additionalProperties === false && before.additionalProperties !== false;
  return [
    ...tightened.map((name) => ` now has the ${name} ${after[name]}`),
    ...(isNowClosed ? [" now refuses fields that it does not know"] : []),
  ];
}

/** Spells out references, unions and enums, so that two ways of writing one shape give the same list. */
function alternativesOf(shape: Shape, surface: Surface): Shape[] {
  const { $ref, anyOf, allOf, enum: values, ...rest } = shape;
  const parts = [
    ...($ref ? [[definitionOf($ref, surface)]] : []),
    ...(anyOf ? [anyOf] : []),
    ...(allOf ?? []).map((part) => [part]),
  ];
  let own = [rest.type].flat().map((type): Shape => (type === "null" ? { type } : { ...rest, type }));
  const constants = values ?? ("const" in rest ? [rest.const] : undefined);
  if (constants)
    own = constants.map((value) => (value === null ? { type: "null" } : { type: typeof value, const: value }));
  return parts
    .map((choices) => choices.flatMap((choice) => alternativesOf(choice, surface)))
    .reduce((merged, choices) => merged.flatMap((left) => choices.map((right) => intersect(left, right))), own);
}

function definitionOf(name: string, { definitions }: Surface): Shape {
  const shape = definitions[name];
  if (!shape) throw new Error(`The surface refers to ${name}, and does not define it.`);
  return shape;
}

function intersect(left: Shape, right: Shape): Shape {
  const properties = { ...left.properties, ...right.properties };
  const required = [...(left.required ?? []), ...(right.required ?? [])];
  return { ...left, ...right, type: right.type ?? left.type, properties, required };
}

/** Whether `now` is the present form of the alternative `old`, whatever has changed inside it. */
function standsFor(old: Shape, now: Shape, direction: Direction): boolean {
  if (direction === "takes" && "const" in now) return now.const === old.const;
  if (direction !== "takes" && "const" in old) return now.const === old.const;
  const hasSameTag = !tagOf(old) || !tagOf(now) || tagOf(old) === tagOf(now);
  return hasSameTag && (direction === "takes" ? includesType(now, old) : includesType(old, now));
}

function includesType(wide: Shape, narrow: Shape): boolean {
  return wide.type === narrow.type || (wide.type === "number" && narrow.type === "integer");
}

/** What tells an object from the others in its union, as in `type: "pause"`. */
function tagOf({ properties }: Shape): string | undefined {
  const { const: value, enum: values = [value] } = properties?.type ?? {};
  return values.length === 1 && values[0] !== undefined ? `type: ${JSON.stringify(values[0])}` : undefined;
}

function nameOf(shape: Shape): string {
  return "const" in shape ? JSON.stringify(shape.const) : (tagOf(shape) ?? `${shape.type}`);
}

/** A query is text, so nobody can have sent null in one, although the document of 0.1.0 allows it for some numbers. */
function asSent(name: string, shape: Shape): Shape {
  const isNullableQuery = name.startsWith("query ") && Array.isArray(shape.type);
  return isNullableQuery ? { ...shape, type: [shape.type ?? []].flat().filter((type) => type !== "null") } : shape;
}

function namesOf({ propertyNames }: Shape): Shape {
  return { type: "string", ...propertyNames };
}

function isShape(value: unknown): value is Shape {
  return typeof value === "object";
}

function fewest(attempts: string[][]): string[] {
  return attempts.reduce((best, next) => (next.length < best.length ? next : best));
}
