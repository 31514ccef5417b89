import Ajv from "ajv/dist/2020";
import addFormats from "ajv-formats";

export type ApiDocument = Awaited<ReturnType<typeof readDocument>>;
export type Operation = ApiDocument["operations"][number];

/** The document lets answers gain fields. The tests do not, so that a field cannot be sent without being described. */
function closed(schema) {
  if (Array.isArray(schema)) return schema.map(closed);
  if (typeof schema !== "object" || schema === null) return schema;
  const copy = Object.fromEntries(Object.entries(schema).map(([key, value]) => [key, closed(value)]));
  return schema.type && schema.properties ? { additionalProperties: false, ...copy } : copy;
}

function describeFault({ instancePath, message, params }) {
  return `${instancePath} ${message} ${params.additionalProperty ?? ""}`.trim();
}

/** The OpenAPI document as the server gives it, read by a validator that knows nothing of zod. */
export async function readDocument(api) {
  const { paths, components } = await api.get("/openapi.json");
  const ajv = addFormats(new Ajv({ strict: false, validateSchema: false, code: { optimize: false } }));
  ajv.addSchema({ components }, "open").addSchema({ components: closed(components) }, "closed");

  /** Gives a function that says what is wrong with a value, or null. Most are never called, so it compiles late. */
  function checker(schema, variant: "open" | "closed") {
    let validate = null;
    return (value): string | null => {
      validate ??= ajv.compile(
        JSON.parse(
          JSON.stringify(variant === "closed" ? closed(schema) : schema).replaceAll(
            '"#/components',
            `"${variant}#/components`,
          ),
        ),
      );
      return validate(value) ? null : validate.errors.slice(0, 3).map(describeFault).join("; ");
    };
  }

  const operations = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([verb, operation]) => {
      const method = verb.toUpperCase();
      const [status, success] = Object.entries(operation.responses).find(([code]) => code.startsWith("2"));
      const [type, content] = Object.entries(success.content ?? {})[0] ?? [];
      const body = operation.requestBody?.content["application/json"]?.schema;
      const parameters = operation.parameters ?? [];
      return {
        name: `${method} ${path}`,
        method,
        path,
        status: Number(status),
        isInternal: operation["x-internal"] === true,
        isStream: type === "text/event-stream",
        isJson: type === "application/json",
        query: parameters.filter((parameter) => parameter.in === "query"),
        body,
        faultInBody: checker(body ?? {}, "open"),
        faultInAnswer: checker(content?.schema ?? {}, "closed"),
      };
    }),
  );
  return {
    operations,
    faultInError: checker(components.schemas.Error, "closed"),
    resolve: (schema) => (schema.$ref ? components.schemas[schema.$ref.split("/").at(-1)] : schema),
  };
}
