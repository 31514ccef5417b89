/**
 * JSON Schema, with a few more keywords so that it can describe functions too. A route, a command and a setting are
 * each described as a function: what it takes, and what it gives.
 */
export interface Shape {
  /** A JSON type, `function`, `undefined`, `generic`, or the name of another package's type, such as `Promise`. */
  type?: string | string[];
  /** The name of one of the surface's `definitions`. */
  $ref?: string;
  anyOf?: Shape[];
  allOf?: Shape[];
  const?: unknown;
  enum?: unknown[];
  properties?: Record<string, Shape>;
  required?: string[];
  additionalProperties?: Shape | boolean;
  propertyNames?: Shape;
  items?: Shape;
  /** Of a tuple's members, or of a type such as `Promise<string>`. */
  typeArguments?: Shape[];
  /** A function has one for each overload. */
  signatures?: Signature[];
  default?: unknown;
  /** Limits such as `maxLength` and `pattern`. */
  [limit: string]: unknown;
}

export interface Signature {
  takes: Shape;
  gives: Shape;
}

/** Everything that one version promises. */
export interface Surface {
  /** By section, such as `routes`, and then by name, such as `POST /holds`. */
  sections: Record<string, Record<string, Shape>>;
  definitions: Record<string, Shape>;
}

export function objectOf(properties: Record<string, Shape>, required = Object.keys(properties)): Shape {
  return { type: "object", properties, ...(required.length > 0 && { required }) };
}

export function functionOf(takes: Shape, gives: Shape = {}): Shape {
  return { type: "function", signatures: [{ takes, gives }] };
}

/** The shape of one example, such as the body of a webhook. */
export function shapeOfExample(value: unknown): Shape {
  if (value === null) return { type: "null" };
  if (Array.isArray(value)) return { type: "array" };
  if (typeof value !== "object") return { type: typeof value };
  return objectOf(Object.fromEntries(Object.entries(value).map(([name, field]) => [name, shapeOfExample(field)])));
}
