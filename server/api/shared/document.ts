import type { Router } from "./router";

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null;
}

/** The generator writes two things that mean something else to a validator. */
function mend(key: string, value: unknown): unknown {
  // It leaves a regular expression's flag on the pattern, which then matches nothing.
  if (key === "pattern" && typeof value === "string") return value.replace(/\/u$/, "");
  if (!isObject(value) || !Array.isArray(value.allOf)) return value;
  // It makes a named schema nullable with `allOf`, which null can never satisfy.
  const { allOf, ...rest } = value;
  const [named, { type, ...notes } = {}] = allOf;
  const isNullable = allOf.length === 2 && "$ref" in named && Array.isArray(type) && type.includes("null");
  return isNullable ? { ...rest, ...notes, anyOf: [named, { type: "null" }] } : value;
}

/** The OpenAPI document, as JSON text. */
export function documentOf(api: Router, publicUrl: string): string {
  api.openAPIRegistry.registerComponent("securitySchemes", "token", { type: "http", scheme: "bearer" });
  const document = api.getOpenAPI31Document({
    openapi: "3.1.0",
    info: {
      title: "Pausepoint",
      version: "1",
      description: "Answers may gain fields. Operations marked `x-internal` serve the dashboard, and may change or go.",
    },
    servers: [{ url: `${publicUrl}/api/v1` }],
    security: [{ token: [] }],
  });
  return JSON.stringify(document, mend);
}
