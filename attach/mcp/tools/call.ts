import type { JSONRPCRequest } from "@modelcontextprotocol/server";
import type { Exchange } from "@/attach/mcp/shared/exchange";
import type { Answer } from "@/attach/mcp/shared/messages";
import { asAnswerToRetry, SIDE_BY_SIDE_MS } from "./retries";

/** One effect that a client wants, with the requests that wait for it: the first, and any retries. */
export class Call {
  readonly fingerprint: string;
  readonly first: Exchange;
  readonly request: JSONRPCRequest;
  readonly name: string;
  stage: "asking" | "held" | "performing" = "asking";
  #exchanges: Exchange[];
  #answer: Answer | undefined;

  constructor(fingerprint: string, first: Exchange) {
    this.fingerprint = fingerprint;
    this.first = first;
    this.request = first.request;
    this.name = String(first.request.params?.name);
    this.#exchanges = [first];
  }

  get waiting(): Exchange[] {
    return this.#exchanges.filter(({ isOpen }) => isOpen);
  }

  get latest(): Exchange {
    return this.#exchanges.at(-1) as Exchange;
  }

  /** Whether an equal request is a retry of this call, and no new work. */
  isRetriedBy(exchange: Exchange, { mayLeaveSilently }: { mayLeaveSilently: boolean }): boolean {
    if (this.stage === "held" || this.waiting.length === 0) return true;
    return mayLeaveSilently && exchange.arrivedAt - this.first.arrivedAt >= SIDE_BY_SIDE_MS;
  }

  join(retry: Exchange): void {
    if (this.#answer) retry.answer(this.#answer);
    else this.#exchanges = [...this.waiting, retry];
  }

  /** Answers with the gateway's own words. */
  refuse(answer: Answer): void {
    this.#answer = answer;
    for (const exchange of this.#exchanges) exchange.answer(answer);
  }

  /** Answers with the server's. */
  deliver(answer: Answer): void {
    this.#answer = answer;
    for (const exchange of this.#exchanges) exchange.answer(exchange === this.first ? answer : asAnswerToRetry(answer));
  }
}
