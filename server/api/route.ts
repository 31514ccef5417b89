import type { Context } from "hono";
import { z } from "zod";
import type { Caller } from "@/lib/services/context";
import { ServiceError } from "@/lib/services/errors";
import { id } from "@/lib/services/fields";
import { jsonAnswer, jsonBody, refusals } from "./openapi";
import type { ApiEnv, Router } from "./router";

export interface RouteSpec {
  method: "get" | "post" | "patch" | "delete";
  /** Its `{parameters}` are fields of `input`. The other fields come from the query of a GET, or else from the body. */
  path: string;
  summary: string;
  /** The schema that the service parses with. */
  input: z.ZodObject;
  status?: 200 | 201;
}

function describe(router: Router, { method, path, summary, input, status = 200 }: RouteSpec, answer: object): void {
  const inPath = ([name]: [string, unknown]): boolean => path.includes(`{${name}}`);
  const fields = Object.entries<z.ZodType>(input.shape);
  const params = z.object(Object.fromEntries(fields.filter(inPath).map(([name]) => [name, z.string()])));
  const rest = z.object(Object.fromEntries(fields.filter((field) => !inPath(field))));
  const request = method === "get" ? { params, query: rest } : { params, body: jsonBody(rest) };
  router.openAPIRegistry.registerPath({ method, path, summary, request, responses: { [status]: answer, ...refusals } });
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
  { method, path }: RouteSpec,
  answer: (c: Context<ApiEnv>, input: object) => Response | Promise<Response>,
): void {
  router.on(method, path.replace(/\{(\w+)\}/g, ":$1"), async (c) => answer(c, await inputOf(c)));
}

/** Makes a service a route. The service authorises and parses, as it does for a server action. */
export function route(
  router: Router,
  spec: RouteSpec,
  service: (caller: Caller, input: unknown) => Promise<object>,
): void {
  describe(router, spec, jsonAnswer(z.looseObject({}), "The answer"));
  listen(router, spec, async (c, input) => c.json(await service(c.var.caller, input), spec.status ?? 200));
}

export function streamRoute(
  router: Router,
  spec: Omit<RouteSpec, "method">,
  open: (c: Context<ApiEnv>, input: object) => Response | Promise<Response>,
): void {
  describe(
    router,
    { ...spec, method: "get" },
    { description: "Server-sent events", content: { "text/event-stream": { schema: z.string() } } },
  );
  listen(router, { ...spec, method: "get" }, open);
}
