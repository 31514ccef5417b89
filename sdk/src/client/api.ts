import { randomUUID } from "node:crypto";
import { isTransient, type Transport } from "../http/transport.ts";
import type { TraceContext } from "../protocol/index.ts";
import { demand } from "../support/checks.ts";
import { backoffMs, delay } from "../support/time.ts";
import type { CommandOptions, RequestOptions } from "./types.ts";

type Query = Record<string, string | number | undefined>;

/** With their back-off, this many attempts take about six seconds, which is enough for a server to restart. */
const ATTEMPTS = 8;

/** The HTTP API, with retries. Every command carries an idempotency key, so any request may be sent again. */
export class Api {
  readonly #transport: Pick<Transport, "json">;

  constructor(transport: Pick<Transport, "json">) {
    this.#transport = transport;
  }

  get<Answer>(path: string, { signal }: RequestOptions = {}, query: Query = {}): Promise<Answer> {
    const pairs = Object.entries(query).flatMap(([name, value]) => (value === undefined ? [] : [[name, `${value}`]]));
    const search = pairs.length > 0 ? `?${new URLSearchParams(pairs)}` : "";
    return retrying(() => this.#transport.json({ method: "GET", path: path + search, signal }), signal);
  }

  post<Answer>(path: string, fields: object, options: CommandOptions = {}, trace?: TraceContext): Promise<Answer> {
    return this.command("POST", path, fields, options, trace);
  }

  command<Answer>(
    method: "POST" | "PATCH" | "DELETE",
    path: string,
    fields: object | undefined,
    options: CommandOptions = {},
    trace?: TraceContext,
  ): Promise<Answer> {
    const { idempotencyKey = randomUUID(), signal } = options;
    const fits = typeof idempotencyKey === "string" && /^[\x21-\x7e]{1,200}$/.test(idempotencyKey);
    demand(fits, "idempotencyKey", "1 to 200 ASCII characters without spaces", idempotencyKey);
    const [body, headers] = [fields && JSON.stringify(fields), { "idempotency-key": idempotencyKey, ...trace }];
    return retrying(() => this.#transport.json({ method, path, body, headers, signal }), signal);
  }
}

/** A template tag that keeps each id to one segment of a path. */
export function path(parts: TemplateStringsArray, ...ids: string[]): string {
  for (const id of ids) demand(typeof id === "string" && !/^\.{0,2}$/.test(id), "An id", "a string", id);
  return String.raw(parts, ...ids.map(encodeURIComponent));
}

export async function retrying<Answer>(
  request: () => Promise<Answer>,
  signal: AbortSignal | undefined,
): Promise<Answer> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await request();
    } catch (error) {
      signal?.throwIfAborted();
      if (!isTransient(error) || attempt === ATTEMPTS) throw error;
    }
    await delay(backoffMs(attempt, 150, 2000), signal);
  }
}
