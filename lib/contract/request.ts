/** Turns an operation and its input into an HTTP request. Every client uses this, and it does not load zod. */
import type { InputOf, OperationName } from "./operations";
import { routes } from "./routes.generated";
import type { Method } from "./shared/operation";

export const API_PREFIX = "/api/v1";

export interface ApiRequest {
  method: Method;
  /** Under /api/v1, with its query. */
  path: string;
  body?: object;
}

export type Params = Record<string, string | number | boolean | readonly string[] | null | undefined>;

/** Leaves out what is empty, and sorts the rest, so that the same question always has the same address. */
export function withParams(path: string, params: Params): string {
  const search = new URLSearchParams();
  for (const [name, value] of Object.entries(params)) {
    for (const each of [value].flat()) {
      if (each !== undefined && each !== null && each !== "") search.append(name, String(each));
    }
  }
  search.sort();
  const text = search.toString();
  return text ? `${path}?${text}` : path;
}

export function splitRoute(route: `${Method} /${string}`): { method: Method; path: string } {
  const [method, path] = route.split(" ") as [Method, string];
  return { method, path };
}

export function requestOf<Name extends OperationName>(name: Name, input: InputOf<Name>): ApiRequest {
  const { method, path: template } = splitRoute(routes[name]);
  const fields: Record<string, unknown> = { ...input };
  const path = template.replace(/\{(\w+)\}/g, (_, parameter: string) => {
    const segment = encodeURIComponent(String(fields[parameter]));
    delete fields[parameter];
    return segment;
  });
  return method === "GET" ? { method, path: withParams(path, fields as Params) } : { method, path, body: fields };
}
