import {
  INTERNAL_ERROR,
  type JSONRPCMessage,
  type JSONRPCRequest,
  LOG_LEVEL_META_KEY,
  type RequestId,
  SUBSCRIPTION_ID_META_KEY,
} from "@modelcontextprotocol/server";
import { gatewayLimits } from "@/attach/mcp/shared/limits";
import {
  type Answer,
  CANCELLED,
  errorAnswer,
  PROGRESS,
  type Question,
  revisionOf,
  type ServerMessage,
  withMeta,
} from "@/attach/mcp/shared/messages";
import { messageOf } from "@/sdk/src/support/text";
import { type Link, type OpenLink, UpstreamError } from "./link";

export interface AskOptions {
  /** Cancels the request. A reason that is text goes to the server. */
  signal?: AbortSignal;
  headers?: Record<string, string>;
  /** Takes what the server sends about this request before it answers. */
  onMessage?(message: ServerMessage): void;
}

interface Pending extends AskOptions {
  question: Question & Partial<Pick<JSONRPCRequest, "id">>;
  resolve(answer: Answer): void;
  reject(error: unknown): void;
}

interface UpstreamEvents {
  /** Sees each of the server's own messages first. */
  onAny(message: ServerMessage): void;
  /** Takes those that belong to no open request. */
  onUnrelated(message: ServerMessage): void;
  onLost(reason: string): void;
}

/** A token holds the client's own, so that a task's progress can be passed on after its request has been answered. */
const TOKEN = /^(\d+):(-?[\d.e+]+|".*")$/s;

/** What a client is told of a request that the server did not answer. */
export function failureAnswer(error: unknown): Answer {
  if (error instanceof UpstreamError && error.said) return { error: error.said };
  return errorAnswer(INTERNAL_ERROR, messageOf(error));
}

/**
 * The MCP server behind the gateway. Each request goes to it under an id and a progress token that were never used before,
 * so nothing that it sends can be taken for another request's, whichever ids the clients chose.
 */
export class Upstream {
  readonly #link: Link;
  readonly #events: UpstreamEvents;
  readonly #pending = new Map<unknown, Pending>();
  #lastId = 0;
  #lost: string | undefined;

  constructor(openLink: OpenLink, events: UpstreamEvents) {
    this.#events = events;
    this.#link = openLink({
      onMessage: (message, streamOf) => this.#receive(message, streamOf),
      onLost: (reason) => {
        if (this.#lost !== undefined) return;
        this.#lose(reason);
        events.onLost(reason);
      },
    });
  }

  get isHttp(): boolean {
    return this.#link.isHttp;
  }

  /** Rejects with an UpstreamError, or with the signal's reason. */
  async ask(question: Pending["question"], options: AskOptions = {}): Promise<Answer> {
    const { signal, headers } = options;
    signal?.throwIfAborted();
    if (this.#lost !== undefined) throw new UpstreamError(this.#lost, { mayHaveActed: false });
    if (this.#pending.size >= gatewayLimits.openRequests)
      throw new UpstreamError(`The MCP server has ${this.#pending.size} open requests.`, { mayHaveActed: false });

    const id = ++this.#lastId;
    const request: JSONRPCRequest = { ...question, jsonrpc: "2.0", id };
    const token = question.params?._meta?.progressToken;
    if (token !== undefined)
      request.params = withMeta(question.params, { progressToken: `${id}:${JSON.stringify(token)}` });
    const cancel = () => this.#cancel(id, signal?.reason);
    signal?.addEventListener("abort", cancel);
    try {
      return await new Promise<Answer>((resolve, reject) => {
        this.#pending.set(id, { ...options, question, resolve, reject });
        this.#link.send(request, { signal, headers }).catch(reject);
      });
    } finally {
      signal?.removeEventListener("abort", cancel);
      this.#pending.delete(id);
    }
  }

  /** Sends a notification, or the client's response to a request of the server's. */
  tell(message: JSONRPCMessage): void {
    if (this.#lost === undefined) this.#link.send(message).catch(() => {});
  }

  async close(): Promise<void> {
    this.#lose("The gateway has closed its connection to the MCP server.");
    await this.#link.close();
  }

  #lose(reason: string): void {
    this.#lost ??= reason;
    for (const { reject } of this.#pending.values()) reject(new UpstreamError(reason, { mayHaveActed: true }));
  }

  #cancel(requestId: number, reason: unknown): void {
    const pending = this.#pending.get(requestId);
    if (!pending) return;
    pending.reject(reason);
    // Without a session, the closed stream is the cancellation.
    if (this.isHttp && revisionOf(pending.question) !== undefined) return;
    const params = { requestId, ...(typeof reason === "string" && { reason }) };
    this.tell({ jsonrpc: "2.0", method: CANCELLED, params });
  }

  #receive(message: JSONRPCMessage, streamOf: RequestId | undefined): void {
    if ("method" in message) {
      this.#events.onAny(message);
      this.#route(message, streamOf);
      return;
    }
    const pending = this.#pending.get(streamOf ?? message.id);
    if (!pending) return;
    if ("error" in message) pending.resolve({ error: message.error });
    else pending.resolve({ result: withClientsSubscription(message.result, pending) });
  }

  #route(message: ServerMessage, streamOf: RequestId | undefined): void {
    const { method, params } = message;
    const token = method === PROGRESS ? TOKEN.exec(String(params?.progressToken)) : null;
    if (token) {
      const pending = this.#pending.get(Number(token[1]));
      const restored = { ...message, params: { ...params, progressToken: tokenIn(token[2] as string) } };
      (pending?.onMessage ?? this.#events.onUnrelated)(restored);
      return;
    }

    const subscriptionId = params?._meta?.[SUBSCRIPTION_ID_META_KEY];
    if (subscriptionId !== undefined) {
      const pending = this.#pending.get(subscriptionId);
      pending?.onMessage?.({ ...message, params: withClientsSubscription(params ?? {}, pending) });
      return;
    }

    // A server without sessions asks nothing, so what it cancels is the client's subscription.
    const cancelled = method === CANCELLED ? this.#pending.get(params?.requestId) : undefined;
    if (cancelled && revisionOf(cancelled.question) !== undefined) {
      cancelled.onMessage?.({ ...message, params: { ...params, requestId: cancelled.question.id } });
      return;
    }

    const related =
      this.#pending.get(streamOf) ?? (method === "notifications/message" ? this.#onlyLogger() : undefined);
    (related?.onMessage ?? this.#events.onUnrelated)(message);
  }

  /** On a pipe a log line does not name its request. It has a certain owner only if one request asked for logs. */
  #onlyLogger(): Pending | undefined {
    const loggers = [...this.#pending.values()].filter(({ question }) => question.params?._meta?.[LOG_LEVEL_META_KEY]);
    return loggers.length === 1 ? loggers[0] : undefined;
  }
}

function tokenIn(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return json;
  }
}

/** A subscription is known by the id of the request that opened it. */
function withClientsSubscription<Part extends { _meta?: Record<string, unknown> }>(part: Part, pending: Pending): Part {
  if (part._meta?.[SUBSCRIPTION_ID_META_KEY] === undefined) return part;
  return withMeta(part, { [SUBSCRIPTION_ID_META_KEY]: pending.question.id });
}
