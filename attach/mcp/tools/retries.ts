/** A tool call has no idempotency key, so a retry can be told from new work only by what it asks, and when. */
import { createHash } from "node:crypto";
import type { Exchange } from "@/attach/mcp/shared/exchange";
import { gatewayLimits } from "@/attach/mcp/shared/limits";
import { type Answer, type Question, textAnswer } from "@/attach/mcp/shared/messages";

/** Equal calls that come closer together than this were made side by side, and each is meant. */
export const SIDE_BY_SIDE_MS = 1000;
/** Some clients give a call up after 5 s without a word, so an answer that took about that long may not have been read. */
const MAY_BE_UNREAD_AFTER_MS = 4500;
/** How soon after an answer such a client's retry comes, or a cancellation that crossed the answer. */
const CROSSING_MS = 5000;

const ONCE =
  "Pausepoint: this call was taken for a retry of an equal one, and this is that call's result. It was performed " +
  "once. If you mean to do it a second time, call again.";

function sortKeys(_key: string, value: unknown): unknown {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** It leaves out `_meta`, where clients put ids that change with each try. */
export function fingerprintOf({ params }: Question): string {
  const json = JSON.stringify({ ...params, arguments: params?.arguments ?? {}, _meta: undefined }, sortKeys);
  return createHash("sha256").update(json).digest("base64");
}

export function asAnswerToRetry(answer: Answer): Answer {
  if ("error" in answer || !Array.isArray(answer.result.content)) return answer;
  return { result: { ...answer.result, content: [...answer.result.content, { type: "text", text: ONCE }] } };
}

interface Kept {
  fingerprint: string;
  answer: Answer;
  /** The latest request that the answer was for. */
  requestId: unknown;
  answeredAt: number;
  read: "probably" | "perhaps" | "no";
}

/** The answers of performed calls that their client may not have read. */
export class KeptAnswers {
  readonly #mayLeaveSilently: boolean;
  #kept: Kept[] = [];

  constructor(mayLeaveSilently: boolean) {
    this.#mayLeaveSilently = mayLeaveSilently;
  }

  keep(fingerprint: string, { request, arrivedAt }: Exchange, whole: Answer, { wasSent }: { wasSent: boolean }): void {
    const fits = JSON.stringify(whole).length <= gatewayLimits.keptResultBytes;
    const answer = fits ? whole : textAnswer(request, "Its result was too large to keep.", { isError: true });
    const answeredAt = Date.now();
    const ifSent = this.#mayLeaveSilently && answeredAt - arrivedAt >= MAY_BE_UNREAD_AFTER_MS ? "perhaps" : "probably";
    const kept: Kept = { fingerprint, answer, requestId: request.id, answeredAt, read: wasSent ? ifSent : "no" };
    const all = [...this.#current(), kept];
    const spare = all.find(({ read }) => read === "probably") ?? all[0];
    this.#kept = all.length > gatewayLimits.keptResults ? all.filter((other) => other !== spare) : all;
  }

  /** The client cancelled this request while its answer was on the way. */
  markUnread(id: unknown): void {
    const kept = this.#current().findLast(({ requestId }) => requestId === id);
    if (kept) kept.read = "no";
  }

  /** Each answer serves one retry, so a model that means to repeat a call can. */
  take(fingerprint: string): Answer | undefined {
    const found = this.#current().find((kept) => kept.fingerprint === fingerprint && kept.read !== "probably");
    this.#kept = this.#kept.filter((kept) => kept !== found);
    return found?.answer;
  }

  #current(): Kept[] {
    return this.#kept.filter(
      ({ read, answeredAt }) => Date.now() - answeredAt < (read === "no" ? gatewayLimits.keptResultMs : CROSSING_MS),
    );
  }
}
