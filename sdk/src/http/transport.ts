import http, { type IncomingMessage } from "node:http";
import https from "node:https";
import { text } from "node:stream/consumers";
import { outsideRuns } from "../execution/scope.ts";
import { bearerPrefixIn, DEFAULT_PROJECT, PROJECT_HEADER } from "../protocol/index.ts";
import { PausepointError } from "../support/errors.ts";
import { messageOf } from "../support/text.ts";
import { untraced } from "../tracing/context.ts";
import type { Target } from "./target.ts";

export interface Request {
  method: "GET" | "POST" | "PATCH" | "DELETE";
  /** Relative to /api/v1. */
  path: string;
  /** Default: the target's. */
  project?: string;
  /** JSON text. */
  body?: string;
  headers?: Record<string, string>;
  /** How long the connection may stay silent. A large body may take longer, so long as it keeps moving. */
  timeoutMs?: number;
  signal?: AbortSignal;
}

const SILENCE_MS = 15_000;
/**
 * A Node server closes an idle connection after 5 s. Closing ours sooner means that no request is sent on a connection
 * that the server is closing.
 */
const IDLE_SOCKET_MS = 4000;

/** Requests to the server's API, over kept-alive connections. Each failure is a PausepointError. */
export class Transport {
  readonly #target: Target;
  readonly #protocol: typeof http | typeof https;
  readonly #agent: http.Agent;

  constructor(target: Target) {
    this.#target = target;
    this.#protocol = target.url.startsWith("https:") ? https : http;
    this.#agent = new this.#protocol.Agent({ keepAlive: true, timeout: IDLE_SOCKET_MS });
  }

  async json<Answer>(request: Request): Promise<Answer> {
    const response = await this.open(request);
    const body = await this.#read(response);
    try {
      return JSON.parse(body || "null");
    } catch {
      throw this.badAnswer();
    }
  }

  /** The response, once its status is known to be 2xx. */
  async open(request: Request): Promise<IncomingMessage> {
    const { project = this.#target.project } = request;
    const response = await outsideRuns(() => untraced(() => this.#send({ ...request, project }))).catch((error) =>
      this.#unreachable(error),
    );
    const status = response.statusCode ?? 0;
    if (status >= 200 && status < 300) return response;
    throw this.#refusal(status, await this.#read(response), response.headers[PROJECT_HEADER] ? undefined : project);
  }

  badAnswer(status?: number): PausepointError {
    const answered = status === undefined ? "did not answer" : `answered HTTP ${status}, and not`;
    const message = `${this.#target.url} ${answered} as a Pausepoint server does. Check the URL.`;
    return new PausepointError("bad_answer", message, { status });
  }

  /** Ends every connection, and with them the requests in flight. */
  close(): void {
    this.#agent.destroy();
  }

  #send({ method, path, project, body, headers, timeoutMs = SILENCE_MS, signal }: Request): Promise<IncomingMessage> {
    return new Promise((resolve, reject) => {
      let response: IncomingMessage | undefined;
      const outgoing = this.#protocol.request(`${this.#target.url}/api/v1${path}`, {
        method,
        agent: this.#agent,
        timeout: timeoutMs,
        signal,
        headers: {
          authorization: bearerPrefixIn(project) + this.#target.token,
          ...(project === undefined ? {} : { [PROJECT_HEADER]: project }),
          ...(body === undefined ? {} : { "content-type": "application/json" }),
          // Node gives the length of any other method's body by itself.
          ...(method === "DELETE" && { "content-length": Buffer.byteLength(body ?? "") }),
          ...headers,
        },
      });
      outgoing.on("timeout", () => (response ?? outgoing).destroy(new Error(`no answer in ${timeoutMs} ms`)));
      outgoing.on("error", reject);
      outgoing.on("response", (incoming) => {
        response = incoming;
        resolve(incoming);
      });
      outgoing.end(body);
    });
  }

  #read(response: IncomingMessage): Promise<string> {
    return text(response).catch((error) => this.#unreachable(error));
  }

  #unreachable(cause: NodeJS.ErrnoException): never {
    const why = cause.code ?? messageOf(cause);
    const message = `Cannot reach Pausepoint at ${this.#target.url} (${why}). Check the URL, and that it is running.`;
    throw new PausepointError("unreachable", message, { cause });
  }

  /** `ignoredProject` is one that the request named, and that the answer does not repeat. */
  #refusal(status: number, body: string, ignoredProject = DEFAULT_PROJECT): PausepointError {
    const { code, message } = errorIn(body);
    if (typeof code !== "string" || typeof message !== "string") return this.badAnswer(status);
    if (status !== 401) return new PausepointError(code, message, { status });
    const server = `Pausepoint at ${this.#target.url}`;
    if (ignoredProject !== DEFAULT_PROJECT) {
      const why = "It is of version 0.1.0, which has no projects, or a proxy drops the header Pausepoint-Project.";
      return new PausepointError("no_projects", `${server} cannot act in the project "${ignoredProject}". ${why}`, {
        status,
      });
    }
    const advice = "It is wrong, has expired or has been revoked. Check `token` or PAUSEPOINT_TOKEN.";
    return new PausepointError(code, `${server} refused the token. ${advice}`, { status });
  }
}

export function statusOf(error: unknown): number | undefined {
  return error instanceof PausepointError ? error.status : undefined;
}

/** Whether the same request may succeed if it is sent again later. */
export function isTransient(error: unknown): boolean {
  if (!(error instanceof PausepointError)) return false;
  const { code, status = 0 } = error;
  return code === "unreachable" || status >= 500 || status === 408 || status === 429;
}

function errorIn(body: string): { code?: unknown; message?: unknown } {
  try {
    return JSON.parse(body).error ?? {};
  } catch {
    return {};
  }
}
