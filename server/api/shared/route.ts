import type { Context } from "hono";
import { z } from "zod";
import type { Caller } from "@/lib/services/shared/context";
import { ServiceError } from "@/lib/services/shared/errors";
import { id } from "@/lib/services/shared/fields";
import { jsonAnswer, jsonBody, refusals } from "./openapi";
import type { ApiEnv, Router } from "./router";

export interface RouteSpec<Answer = object> {
  method: "get" | "post" | "patch" | "delete";
  /** Its `{parameters}` are fields of `input`. The other fields come from the query of a GET, or else from the body. */
  path: string;
  summary: string;
  /** The schema that the service parses with. */
  input: z.ZodObject;
  /**
   * The shape of the answer, or of each event of a stream. Giving one promises the route for good: without it the
   * route is marked `x-internal`.
   */
  answer?: z.ZodType<Answer>;
  status?: 200 | 201;
}

const commandHeaders = z.object({ "Idempotency-Key": z.string().min(1).max(255).optional() });

/** The generator would call a coerced number optional, because null coerces to 0. */
function queryOf({ shape }: z.ZodObject): z.ZodObject {
  const marked = Object.entries<z.ZodType>(shape).map(([name, field]) => [
    name,
    field.safeParse(undefined).success ? field : field.meta({ param: { required: true } }),
  ]);
  return z.object(Object.fromEntries(marked));
}

function describe(router: Router, spec: RouteSpec<unknown>, response: object): void {
  const { method, path, summary, input, answer, status = 200 } = spec;
  const inPath = ([name]: [string, unknown]): boolean => path.includes(`{${name}}`);
  const fields = Object.entries<z.ZodType>(input.shape);
  const params = z.object(Object.fromEntries(fields.filter(inPath).map(([name]) => [name, z.string()])));
  const rest = z.object(Object.fromEntries(fields.filter((field) => !inPath(field))));
  const isStrict = input.def.catchall instanceof z.ZodNever;
  router.openAPIRegistry.registerPath({
    method,
    path,
    summary,
    request:
      method === "get"
        ? { params, query: queryOf(rest) }
        : { params, headers: commandHeaders, body: jsonBody(isStrict ? rest.strict() : rest) },
    responses: { [status]: response, ...refusals },
    ...(answer ? {} : { "x-internal": true }),
  });
}

async function inputOf(c: Context<ApiEnv>): Promise<object> {
  const params: Record<string, string> = c.req.param();
  for (const [name, value] of Object.entries(params)) {
    if (name.endsWith("Id") && !id.safeParse(value).success) {
      throw new ServiceError("not_found", `There is no ${name.slice(0, -2)} with that id.`);
    }
  }
  if (c.req.method === "GET" || c.req.method === "HEAD") {
    const query = Object.entries(c.req.queries()).map(([name, values]) => [
      name,
      values.length > 1 ? values : values[0],
    ]);
    return { ...Object.fromEntries(query.filter(([, value]) => value !== "")), ...params };
  }
  const body: unknown = await c.req.json();
  if (typeof body !== "object" || body === null || Array.isArray(body))
    throw new ServiceError("invalid_input", "body: must be a JSON object");
  return { ...body, ...params };
}

function listen(
  router: Router,
  { method, path }: RouteSpec<unknown>,
  answer: (c: Context<ApiEnv>, input: object) => Response | Promise<Response>,
): void {
  router.on(method, path.replace(/\{(\w+)\}/g, ":$1"), async (c) => answer(c, await inputOf(c)));
}

/** Makes a service a route. The service authorises and parses, as it does for a server action. */
export function route<Answer extends object = object>(
  router: Router,
  spec: RouteSpec<Answer>,
  service: (caller: Caller, input: unknown) => Promise<NoInfer<Answer>>,
): void {
  describe(router, spec, jsonAnswer(spec.answer ?? z.looseObject({}), "The answer"));
  listen(router, spec, async (c, input) => c.json<object>(await service(c.var.caller, input), spec.status ?? 200));
}

export function streamRoute(
  router: Router,
  spec: Omit<RouteSpec, "method">,
  open: (c: Context<ApiEnv>, input: object) => Response | Promise<Response>,
): void {
  describe(
    router,
    { ...spec, method: "get" },
    {
      description: "Server-sent events. The schema is that of each event's `data`, which is JSON",
      content: { "text/event-stream": { schema: spec.answer ?? z.looseObject({}) } },
    },
  );
  listen(router, { ...spec, method: "get" }, open);
}

/** A GET whose answer is a document, not JSON. It is promised, as a route with an `answer` is. */
export function textRoute(
  router: Router,
  { type, ...spec }: Pick<RouteSpec, "path" | "summary" | "input"> & { type: `text/${string}` },
  service: (caller: Caller, input: unknown) => Promise<string> | ReadableStream,
): void {
  const response = { description: "The document", content: { [type]: { schema: z.string() } } };
  describe(router, { ...spec, method: "get", answer: z.string() }, response);
  listen(router, { ...spec, method: "get" }, async (c, input) =>
    c.body(await service(c.var.caller, input), 200, { "content-type": `${type}; charset=utf-8` }),
  );
}
