export type Params = Record<string, string | number | boolean | readonly string[] | null | undefined>;

export interface ApiRequest {
  /** Under /api/v1. */
  path: string;
  method?: "GET" | "POST" | "PATCH" | "PUT" | "DELETE";
  body?: unknown;
}

/** A failure whose message is fit to show. */
export class ApiError extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }

  /** The server said no, and changed nothing. Otherwise we do not know what became of the request. */
  get isRefusal(): boolean {
    return !["unreachable", "unavailable", "internal"].includes(this.code);
  }
}

const timeoutMs = 20_000;

/** Leaves out what is empty, and sorts the rest, so that the same question always has the same address. */
export function withParams(path: string, params: Params = {}): string {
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

export async function callApi<Answer>(
  { path, method = "GET", body }: ApiRequest,
  idempotencyKey?: string,
): Promise<Answer> {
  const headers = new Headers();
  if (body !== undefined) headers.set("content-type", "application/json");
  if (idempotencyKey) headers.set("idempotency-key", idempotencyKey);
  const response = await fetch(`/api/v1${path}`, {
    method,
    headers,
    body: body === undefined ? null : JSON.stringify(body),
    cache: "no-store",
    priority: method === "GET" ? "auto" : "high",
    signal: AbortSignal.timeout(timeoutMs),
  }).catch(() => undefined);
  const answer = response?.status === 204 ? null : await response?.json().catch(() => undefined);
  if (response?.ok && answer !== undefined) return answer;
  if (typeof answer?.error?.message !== "string") throw new ApiError("unreachable", "The server did not answer.");
  throw new ApiError(response && response.status >= 500 ? "unavailable" : answer.error.code, answer.error.message);
}
