import { randomUUID } from "node:crypto";
import { INTERNAL_ERROR, type JSONRPCMessage, type RequestId } from "@modelcontextprotocol/server";
import { reportOfRead } from "@/attach/gate/read-call";
import type { Exchange } from "@/attach/mcp/shared/exchange";
import { gatewayLimits } from "@/attach/mcp/shared/limits";
import { log } from "@/attach/mcp/shared/log";
import {
  type Answer,
  CANCELLED,
  errorAnswer,
  isRequest,
  revisionOf,
  type ServerMessage,
} from "@/attach/mcp/shared/messages";
import { AttachedRun, type RunOptions } from "@/attach/mcp/tools/attached-run";
import { Catalogue } from "@/attach/mcp/tools/catalogue";
import { isToolCall, refusalOfMalformed } from "@/attach/mcp/tools/check-call";
import { Effects } from "@/attach/mcp/tools/effects";
import { outcomeOf } from "@/attach/mcp/tools/outcome";
import { paramHeaders } from "@/attach/mcp/tools/param-headers";
import type { Caller } from "@/attach/mcp/tools/retries";
import { WaitTool } from "@/attach/mcp/tools/wait-tool";
import type { OpenLink } from "@/attach/mcp/upstream/link";
import { failureAnswer, Upstream } from "@/attach/mcp/upstream/upstream";
import { messageOf } from "@/sdk/src/support/text";

const READS_HASH_KEY = randomUUID();

export interface GatewayOptions extends RunOptions {
  openLink: OpenLink;
  readOnly: string[];
  trustsHints: boolean;
  waitMs: number;
}

export interface ClientSide {
  runKey: string;
  caller: Caller;
  /** Sends what belongs to none of the client's requests. */
  send(message: ServerMessage): void;
  /** The MCP server has gone, so this relay can do no more. */
  onLost(reason: string): void;
}

/** A client may send these only to see what is there, and then go. */
const PROBES = ["server/discover", "initialize", "ping"];

/** Everything between one client and its own connection to the MCP server. Only tool calls and lists are looked into. */
export class Relay {
  readonly #options: GatewayOptions;
  readonly #run: AttachedRun;
  readonly #upstream: Upstream;
  readonly #catalogue: Catalogue;
  readonly #waitTool: WaitTool;
  readonly #effects: Effects;
  readonly #open = new Set<Exchange>();
  /** The server's requests that the client has not answered. */
  readonly #asked = new Set<unknown>();
  #hasClientLeft = false;
  #closing: Promise<void> | undefined;

  constructor(options: GatewayOptions, client: ClientSide) {
    this.#options = options;
    this.#run = new AttachedRun(options, client.runKey);
    const onUnrelated = (message: ServerMessage) => client.send(message);
    this.#upstream = new Upstream(options.openLink, {
      onAny: (message) => this.#notice(message),
      onUnrelated,
      onLost: (reason) => client.onLost(reason),
    });
    // The list leaves the gate most of the time in which a call must be answered.
    this.#catalogue = new Catalogue(this.#upstream, 0.4 * options.gateTimeoutMs);
    this.#waitTool = new WaitTool(this.#run);
    this.#effects = new Effects({
      run: this.#run,
      upstream: this.#upstream,
      waitMs: options.waitMs,
      waitToolName: () => this.#waitTool.name,
      caller: client.caller,
      onUnrelated,
    });
  }

  request(exchange: Exchange): void {
    if (this.#open.size >= gatewayLimits.openRequests) {
      exchange.answer(errorAnswer(INTERNAL_ERROR, `Not performed: this client has ${this.#open.size} open requests.`));
      return;
    }
    this.#open.add(exchange);
    void exchange.closed.then(() => this.#open.delete(exchange));
    if (!PROBES.includes(exchange.request.method)) this.#startRun();
    const answering = isToolCall(exchange.request) ? this.#callTool(exchange) : this.#pass(exchange);
    answering.catch((error) => exchange.answer(failureAnswer(error)));
  }

  /** Takes a client's notification, or its response to a request of the server's. */
  tell(message: JSONRPCMessage): void {
    if (!("method" in message)) {
      this.#asked.delete(message.id);
      this.#upstream.tell(message);
    } else if (isToolCall(message)) log("Dropped a tools/call that had no id.");
    else if (message.method === CANCELLED) this.#cancel(message.params?.requestId, message.params?.reason);
    else {
      if (message.method === "notifications/initialized") this.#startRun();
      this.#upstream.tell(message);
    }
  }

  /** Gives up the client's requests. A tool that waits for an answer of the client's gets an error, so that it can end. */
  clientLeft(): void {
    this.#hasClientLeft = true;
    for (const exchange of this.#open) exchange.giveUp();
    for (const id of this.#asked) this.#answerForClient(id as RequestId);
    this.#asked.clear();
  }

  /** Sees the admitted calls to their ends, and then closes the connection to the server and ends the run. */
  close({ endsRun = true } = {}): Promise<void> {
    this.#closing ??= this.#effects.drain().then(async () => {
      await Promise.all([this.#upstream.close().catch((error) => log(messageOf(error))), this.#run.close({ endsRun })]);
    });
    return this.#closing;
  }

  #startRun(): void {
    if (!this.#closing) this.#run.start();
  }

  #cancel(id: unknown, reason: unknown): void {
    const open = [...this.#open].filter(({ request }) => request.id === id);
    for (const exchange of open) exchange.giveUp(reason);
    if (open.length === 0) this.#effects.cancelledLate(id);
  }

  #notice(message: ServerMessage): void {
    if (message.method === "notifications/tools/list_changed") this.#catalogue.forget();
    if (message.method === CANCELLED) this.#asked.delete(message.params?.requestId);
    if (!isRequest(message)) return;
    if (this.#hasClientLeft) this.#answerForClient(message.id);
    else if (this.#asked.size < gatewayLimits.openRequests) this.#asked.add(message.id);
  }

  #answerForClient(id: RequestId): void {
    this.#upstream.tell({ jsonrpc: "2.0", id, ...errorAnswer(INTERNAL_ERROR, "The client has gone.") });
  }

  async #pass(exchange: Exchange, headers?: Record<string, string>): Promise<Answer> {
    const { request, givenUp } = exchange;
    const onMessage = (message: ServerMessage) => exchange.tell(message);
    const answer = await this.#upstream.ask(request, { signal: givenUp, headers, onMessage });
    exchange.answer(request.method === "tools/list" ? this.#listed(answer) : answer);
    return answer;
  }

  async #read(exchange: Exchange, name: string, headers: Record<string, string>): Promise<void> {
    const startedAt = performance.now();
    const { outcome, result: answer } = outcomeOf(await this.#pass(exchange, headers));
    const read = { name, input: exchange.request.params?.arguments, answer, hasFailed: outcome !== "succeeded" };
    this.#run.recordRead(reportOfRead({ ...read, durationMs: performance.now() - startedAt }, READS_HASH_KEY));
  }

  /** The client may now know of a change that the server did not announce. */
  #listed(page: Answer): Answer {
    this.#catalogue.forget();
    return this.#waitTool.addTo(page);
  }

  async #callTool(exchange: Exchange): Promise<void> {
    const { request } = exchange;
    const refusal = refusalOfMalformed(request);
    if (refusal) return exchange.answer(refusal);
    const name = String(request.params?.name);
    if (name === this.#waitTool.name && !this.#closing) return this.#waitTool.call(exchange);

    const { readOnly, trustsHints } = this.#options;
    const needsHeaders = this.#upstream.isHttp && revisionOf(request) !== undefined;
    const [isRead, schema] = await Promise.all([
      readOnly.includes(name) || (trustsHints && this.#catalogue.isHintedReadOnly(request)),
      needsHeaders && this.#catalogue.inputSchemaOf(request),
    ]);
    const headers = paramHeaders(schema, request.params?.arguments);
    return isRead ? this.#read(exchange, name, headers) : this.#effects.call(exchange, headers);
  }
}
