import type { JSONRPCRequest } from "@modelcontextprotocol/server";
import type { Exchange } from "@/attach/mcp/shared/exchange";
import type { Answer } from "@/attach/mcp/shared/messages";
import { asAnswerToRetry, type Caller, MAY_HAVE_LEFT_AFTER_MS } from "./retries";

/** One effect that a client wants, with the requests that wait for it: the first, and any retries. */
export class Call {
  readonly fingerprint: string;
  readonly first: Exchange;
  readonly request: JSONRPCRequest;
  readonly name: string;
  stage: "asking" | "held" | "performing" = "asking";
  readonly #caller: Caller;
  #exchanges: Exchange[];
  #answer: Answer | undefined;

  constructor(fingerprint: string, first: Exchange, caller: Caller) {
    this.#caller = caller;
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

  /** The request that is told what the server says about the call before it answers. */
  get listener(): Exchange | undefined {
    return this.waiting.findLast((exchange) => exchange === this.first || !this.#caller.mayBeSeveral);
  }

  /** Whether an equal request is a retry of this call, and no new work. */
  isRetriedBy(exchange: Exchange): boolean {
    const isGivenUp = this.waiting.length === 0;
    if (this.#caller.mayBeSeveral) return isGivenUp && this.stage === "performing";
    if (isGivenUp || this.stage === "held") return true;
    return this.#caller.mayLeaveSilently && exchange.arrivedAt - this.first.arrivedAt >= MAY_HAVE_LEFT_AFTER_MS;
  }

  join(retry: Exchange): void {
    if (this.#answer) retry.answer(this.#answer);
    else this.#exchanges = [...this.waiting, retry];
  }

  /** Answers whoever still waits, and whoever joins later. */
  answerAll(answer: Answer): void {
    this.#answer = answer;
    for (const exchange of this.#exchanges) exchange.answer(answer);
  }

  /** Passes on the server's answer. */
  deliver(answer: Answer): void {
    this.first.answer(answer);
    this.answerAll(asAnswerToRetry(answer, this.request, this.#caller));
  }
}
