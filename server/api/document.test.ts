import { Validator } from "@seriousme/openapi-schema-validator";
import { expect, test } from "vitest";
import { operations } from "@/lib/contract/operations";
import { openApiDocument } from "./document";

const document = JSON.parse(openApiDocument("https://pausepoint.example"));
const described = Object.entries(document.paths).flatMap(([path, methods]) =>
  Object.entries(methods).map(([method, operation]) => ({ path, method, ...operation })),
);

test("the document is valid OpenAPI 3.1, and each of its references resolves", async () => {
  const validator = new Validator();
  expect(await validator.validate(structuredClone(document))).toEqual({ valid: true });
  expect(validator.version).toBe("3.1");
});

test("each operation is described once, under its own operationId", () => {
  expect(described.map(({ operationId }) => operationId).sort()).toEqual(Object.keys(operations).sort());
});

test("only the dashboard's routes are internal", () => {
  const pathsOf = (list) => list.map(({ path }) => path);
  expect(pathsOf(described.filter((operation) => operation["x-internal"]))).toEqual(
    pathsOf(described).filter((path) => path.startsWith("/dashboard/") || path === "/live"),
  );
});

test("a named schema is referred to, with the field's own description, and is not itself nullable", () => {
  const { RunSummary, Pause } = document.components.schemas;
  expect(RunSummary.properties.pause).toEqual({
    description: "Its latest pause.",
    anyOf: [{ $ref: "#/components/schemas/Pause" }, { type: "null" }],
  });
  expect(Pause.type).toBe("object");
});

test("a run's input may be absent from an answer, but a message's body may not be from a request", () => {
  expect(document.components.schemas.Run.required).toContain("id");
  expect(document.components.schemas.Run.required).not.toContain("input");
  const { requestBody } = described.find(({ operationId }) => operationId === "sendMessage");
  expect(requestBody.content["application/json"].schema.required).toEqual(["body"]);
});

test("a set of codes that may grow is a string, so that generated clients accept a new code", () => {
  const { code } = document.components.schemas.RunSummary.properties.blockers.items.properties;
  expect(code).toMatchObject({ type: "string", "x-extensible-enum": expect.arrayContaining(["effect_unknown"]) });
  expect(code).not.toHaveProperty("enum");
});
