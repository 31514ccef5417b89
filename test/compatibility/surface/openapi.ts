import { functionOf, objectOf, type Shape, type Surface } from "./shape";

const notes = new Set(["description", "title", "example", "examples", "discriminator", "deprecated"]);

/** Drops what is only explanation, and keeps one spelling of a union. */
function shapeOf(schema): Shape {
  const entries = Object.entries(schema).flatMap(([keyword, value]) => {
    if (notes.has(keyword)) return [];
    if (keyword === "$ref") return [[keyword, definitionName(value)]];
    if (keyword === "properties") return [[keyword, mapValues(value, shapeOf)]];
    if (keyword === "oneOf" || keyword === "anyOf") return [["anyOf", value.map(shapeOf)]];
    if (keyword === "allOf") return [[keyword, value.map(shapeOf)]];
    if (keyword === "prefixItems") return [["typeArguments", value.map(shapeOf)]];
    const holdsSchema =
      ["items", "additionalProperties", "propertyNames"].includes(keyword) && typeof value === "object";
    return [[keyword, holdsSchema ? shapeOf(value) : value]];
  });
  return Object.fromEntries(entries);
}

function mapValues(object, convert) {
  return Object.fromEntries(Object.entries(object).map(([name, value]) => [name, convert(value)]));
}

const definitionName = (ref: string) => `api ${ref.split("/").at(-1)}`;

/** The operations that an OpenAPI document promises, which are those that it does not mark `x-internal`. */
export function routesIn(document): Surface {
  const resolve = (part) =>
    (part?.$ref?.split("/").slice(1) ?? []).reduce((at, name) => at[name], part?.$ref ? document : part);

  function inputOf(operation, shared = []): Shape {
    // A path's parameters are in its name.
    const parameters = [...shared, ...(operation.parameters ?? [])].map(resolve).filter((each) => each.in !== "path");
    const inputs = parameters.map(({ name, in: place, schema, required }) => ({
      name: `${place} ${place === "header" ? name.toLowerCase() : name}`,
      schema,
      required,
    }));
    const body = resolve(operation.requestBody);
    if (body) inputs.push({ name: "body", schema: body.content["application/json"].schema, required: body.required });
    return objectOf(
      Object.fromEntries(inputs.map(({ name, schema }) => [name, shapeOf(schema)])),
      inputs.filter(({ required }) => required).map(({ name }) => name),
    );
  }

  function answersOf({ responses }): Shape {
    const answers = Object.entries(responses).flatMap(([status, response]) =>
      Object.entries(resolve(response).content ?? {}).map(([type, { schema }]) => [
        `${status} ${type}`,
        shapeOf(schema),
      ]),
    );
    return objectOf(Object.fromEntries(answers));
  }

  const routes = Object.entries(document.paths).flatMap(([path, { parameters, ...operations }]) =>
    Object.entries(operations)
      .filter(([, operation]) => operation.responses && !operation["x-internal"])
      .map(([method, operation]) => [
        `${method.toUpperCase()} ${path}`,
        functionOf(inputOf(operation, parameters), answersOf(operation)),
      ]),
  );
  const schemas = Object.entries(document.components?.schemas ?? {});
  return {
    sections: { routes: Object.fromEntries(routes) },
    definitions: Object.fromEntries(schemas.map(([name, schema]) => [definitionName(name), shapeOf(schema)])),
  };
}
