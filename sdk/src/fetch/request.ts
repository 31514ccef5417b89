import { isUtf8 } from "node:buffer";
import { Credentials, withoutCredentials } from "./credentials.ts";
import type { AskedRequest } from "./options.ts";

export type FetchInput = string | URL | Request;

/** The arguments of one `fetch`, with the body read so that it can be both hashed and sent. */
export interface ReadRequest {
  asked: AskedRequest;
  input: FetchInput;
  init: RequestInit;
  headers: Headers;
  signal: AbortSignal | undefined;
  credentials: Credentials;
}

/** Synchronous for a body of text, so that such requests are counted in the order in which the step makes them. */
export function readRequest(input: FetchInput, init: RequestInit): ReadRequest | Promise<ReadRequest> {
  // Its fields are getters, which a copy of `init` would lose.
  if (init instanceof Request) return readRequest(new Request(input, init), {});
  const base = input instanceof Request ? input : undefined;
  const url = checked("URL", () => new URL(base?.url ?? String(input)));
  const headers = checked("header", () => new Headers(init.headers ?? base?.headers));
  const credentials = new Credentials(url, headers);
  const signal = (init.signal === undefined ? base?.signal : init.signal) ?? undefined;
  const method = (init.method ?? base?.method ?? "GET").toUpperCase();
  const read = (body: string, sent: RequestInit): ReadRequest => {
    const asked = { method, url: withoutCredentials(url.href), body };
    return { asked, input, init: sent, headers, signal, credentials };
  };

  const body = init.body ?? base?.body ?? "";
  if (typeof body === "string") return read(body, init);
  return readBody(input, init, signal).then(
    (whole) => read(whole.text, { ...init, headers: whole.headers, body: whole.blob }),
    (error) => Promise.reject(signal?.aborted ? error : credentials.maskedError(error)),
  );
}

/** The platform's error would quote the value, with any credential in it, and a step's error is stored. */
function checked<Value>(what: string, parse: () => Value): Value {
  try {
    return parse();
  } catch {
    throw new TypeError(`pausableFetch was given an invalid ${what}`);
  }
}

async function readBody(input: FetchInput, init: RequestInit, signal: AbortSignal | undefined) {
  const { body, headers } = new Request(input, init);
  const bytes = await new Response(body?.pipeThrough(new TransformStream(), { signal })).arrayBuffer();
  const boundary = /^multipart\/.*\bboundary="?([^";]+)/i.exec(headers.get("content-type") ?? "")?.[1];
  const whole = Buffer.from(bytes);
  const stable = boundary ? Buffer.from(whole.toString("latin1").replaceAll(`--${boundary}`, "--"), "latin1") : whole;
  return { headers, blob: new Blob([bytes]), text: stable.toString(isUtf8(stable) ? "utf8" : "base64") };
}

/** Gemini's format names the model in the path, and the others do so in the body. */
export function modelOf({ url, body }: AskedRequest): string | undefined {
  return modelIn(body) ?? /\/models\/([^/:]+):/.exec(new URL(url).pathname)?.[1];
}

function modelIn(body: string): string | undefined {
  try {
    const { model } = JSON.parse(body);
    return typeof model === "string" && model !== "" ? model : undefined;
  } catch {
    return undefined;
  }
}
