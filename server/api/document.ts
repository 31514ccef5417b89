/** The OpenAPI document, derived from the contract. OpenAPI 3.1 uses JSON Schema, which zod writes. */
import { z } from "zod";
import { eventData, operations } from "@/lib/contract/operations";
import { API_PREFIX, splitRoute } from "@/lib/contract/request";
import { errorAnswer } from "@/lib/contract/shared/answers";
import type { Operation } from "@/lib/contract/shared/operation";

type JsonSchema = z.core.JSONSchema.BaseSchema;

/** Converts a schema, and adds the named schemas in it to the document's components. */
type Convert = (schema: z.ZodType) => JsonSchema;

const idempotencyKey = {
  name: "Idempotency-Key",
  in: "header",
  required: false,
  schema: { type: "string", minLength: 1, maxLength: 255 },
};

/** zod bounds every integer by what JavaScript can count to, and spells each format out as a long pattern. */
function dropClutter({ jsonSchema }: { jsonSchema: JsonSchema }): void {
  if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
  if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
  if (jsonSchema.format) delete jsonSchema.pattern;
}

function converterInto(components: Record<string, JsonSchema>): Convert {
  return (schema) => {
    // As inputs, objects may have more fields unless they are strict. That suits answers too, which may gain fields.
    const { $defs, properties } = z.toJSONSchema(z.object({ schema }), { io: "input", override: dropClutter });
    Object.assign(components, $defs);
    return properties?.schema as JsonSchema;
  };
}

function describeRequest({ route, input }: Operation, convert: Convert): object {
  const { method, path } = splitRoute(route);
  const inPath = Object.keys(input.shape).filter((name) => path.includes(`{${name}}`));
  const parameters = inPath.map((name) => ({ name, in: "path", required: true, schema: { type: "string" } }));
  const others = convert(input.omit(Object.fromEntries(inPath.map((name) => [name, true]))));
  if (method !== "GET") {
    return {
      parameters: [...parameters, idempotencyKey],
      requestBody: { required: true, content: { "application/json": { schema: others } } },
    };
  }
  const inQuery = Object.entries(others.properties ?? {}).map(([name, schema]) => ({
    name,
    in: "query",
    required: others.required?.includes(name) ?? false,
    description: (schema as JsonSchema).description,
    schema,
  }));
  return { parameters: [...parameters, ...inQuery] };
}

function describeResponses({ answer, status = 200, contentType }: Operation, convert: Convert): object {
  return {
    [status]: {
      description:
        contentType === "text/event-stream"
          ? "Server-sent events. The schema is that of each event's `data`, which is JSON."
          : "The answer.",
      content: { [contentType ?? "application/json"]: { schema: convert(answer) } },
    },
    "4XX": {
      description: "The request was refused, and changed nothing.",
      content: { "application/json": { schema: convert(errorAnswer) } },
    },
  };
}

/** As JSON text. */
export function openApiDocument(publicUrl: string): string {
  const schemas: Record<string, JsonSchema> = {};
  const convert = converterInto(schemas);
  const paths: Record<string, object> = {};
  for (const [operationId, operation] of Object.entries<Operation>(operations)) {
    const { method, path } = splitRoute(operation.route);
    const described = {
      operationId,
      summary: operation.summary,
      ...describeRequest(operation, convert),
      responses: describeResponses(operation, convert),
      "x-internal": operation.internal,
    };
    paths[path] = { ...paths[path], [method.toLowerCase()]: described };
  }
  // No operation refers to this component, so it is added here.
  convert(eventData);

  const document = {
    openapi: "3.1.0",
    info: {
      title: "Pausepoint",
      version: "1",
      description: "Answers may gain fields. Operations marked `x-internal` serve the dashboard, and may change or go.",
    },
    servers: [{ url: publicUrl + API_PREFIX }],
    security: [{ token: [] }],
    paths,
    components: { securitySchemes: { token: { type: "http", scheme: "bearer" } }, schemas },
  };
  return JSON.stringify(document).replaceAll('"#/$defs/', '"#/components/schemas/');
}
