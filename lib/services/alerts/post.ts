import { lookup } from "node:dns/promises";
import { request as requestHttp } from "node:http";
import { request as requestHttps } from "node:https";
import { errorCode } from "@/db/errors";
import { guardedLookup, RefusedDestination, whyAddressIsRefused } from "./address-rule";

export const POST_TIMEOUT_MS = 10_000;

export interface PostOutcome {
  httpStatus: number | null;
  /** Null if the destination accepted the request. */
  error: string | null;
  /** Trying again would not help. */
  isFinal?: boolean;
  retryAfterSeconds?: number;
}

const checkedLookup = guardedLookup((host) => lookup(host, { all: true }));

function outcomeOf(httpStatus: number, retryAfter = ""): PostOutcome {
  if (httpStatus < 300) return { httpStatus, error: null };
  if (httpStatus < 400) {
    return { httpStatus, error: `It answered ${httpStatus}, and redirects are not followed.`, isFinal: true };
  }
  const retryAfterSeconds = /^\d+$/.test(retryAfter) ? Number(retryAfter) : 0;
  return { httpStatus, error: `It answered ${httpStatus}.`, isFinal: httpStatus === 410, retryAfterSeconds };
}

function failureOf(error: unknown, stop: AbortSignal | undefined): PostOutcome {
  if (error instanceof RefusedDestination) return { httpStatus: null, error: error.message, isFinal: true };
  if (stop?.aborted) return { httpStatus: null, error: "Pausepoint stopped before the answer came." };
  // Only the error's code is kept, because its message could quote the URL, which may be a secret.
  const code = errorCode(error) || "no answer";
  const timedOut = `It did not answer within ${POST_TIMEOUT_MS / 1000} s.`;
  return { httpStatus: null, error: code === "ABORT_ERR" ? timedOut : `It could not be reached (${code}).` };
}

/**
 * Posts the body, and never throws. The response's body is not read, so an admin cannot use a destination to read pages
 * from the server's own network.
 */
export function post(url: string, headers: object, body: string, stop?: AbortSignal): Promise<PostOutcome> {
  const ended = new AbortController();
  const end = (): void => ended.abort();
  const timer = setTimeout(end, stop?.aborted ? 0 : POST_TIMEOUT_MS);
  stop?.addEventListener("abort", end);
  return new Promise<PostOutcome>((resolve, reject) => {
    // A host that is an IP address is never looked up, so it has to be checked here.
    const refusal = whyAddressIsRefused(url);
    if (refusal) throw new RefusedDestination(`The URL ${refusal}.`);
    const target = new URL(url);
    const options = {
      method: "POST",
      headers: { ...headers, "content-type": "application/json", "user-agent": "Pausepoint" },
      lookup: checkedLookup,
      agent: false,
      signal: ended.signal,
    };
    (target.protocol === "https:" ? requestHttps : requestHttp)(target, options, (response) => {
      resolve(outcomeOf(response.statusCode ?? 500, response.headers["retry-after"]));
      response.destroy();
    })
      .on("error", reject)
      .on("close", () => reject(new Error("closed")))
      .end(body);
  })
    .catch((error) => failureOf(error, stop))
    .finally(() => {
      clearTimeout(timer);
      stop?.removeEventListener("abort", end);
    });
}
