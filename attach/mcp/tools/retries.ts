/**
 * A tool call has no idempotency key, so a retry can be told from new work only by what it asks, and when. A client that
 * was sent a call's answer, and did not cancel the call, means its next equal one.
 */
import { createHash } from "node:crypto";
import type { Exchange } from "@/attach/mcp/shared/exchange";
import { gatewayLimits } from "@/attach/mcp/shared/limits";
import { type Answer, type Question, textAnswer, toolError } from "@/attach/mcp/shared/messages";

/** What the gateway can know of whoever sends the calls. */
export interface Caller {
  /** False where a client can give a request up only by closing its stream. */
  mayLeaveSilently: boolean;
  /** Nothing tells it from another copy of its program, so an equal call may be somebody else's. */
  mayBeSeveral: boolean;
}

/** Some clients give a call up after 5 s without a word. An equal call that comes sooner is meant as a second one. */
export const MAY_HAVE_LEFT_AFTER_MS = 4500;
/** How soon after an answer a cancellation that crossed it comes. */
const CROSSING_MS = 5000;

const ONCE =
  "Pausepoint: this call was taken for a retry of an equal one, and this is that call's result. It was performed " +
  "once. If you mean to do it a second time, call again.";
const PERHAPS_YOURS =
  "was not performed, because the server has just had an equal call whose client gave it up. If that call was yours, " +
  "check what it did before you repeat it. If it was not, call again.";

function sortKeys(_key: string, value: unknown): unknown {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** It leaves out `_meta`, where clients put ids that change with each try. */
export function fingerprintOf({ params }: Question): string {
  const json = JSON.stringify({ ...params, arguments: params?.arguments ?? {}, _meta: undefined }, sortKeys);
  return createHash("sha256").update(json).digest("base64");
}

export function asAnswerToRetry(answer: Answer, retry: Question, { mayBeSeveral }: Caller): Answer {
  if (mayBeSeveral) return toolError(retry, `"${retry.params?.name}" ${PERHAPS_YOURS}`);
  if ("error" in answer || !Array.isArray(answer.result.content)) return answer;
  return { result: { ...answer.result, content: [...answer.result.content, { type: "text", text: ONCE }] } };
}

interface Kept {
  fingerprint: string;
  answer: Answer;
  /** The latest request that the answer was for. */
  requestId: unknown;
  answeredAt: number;
  isUnread: boolean;
}

/** The answers of performed calls that their client gave up, or may yet turn out to have cancelled. */
export class KeptAnswers {
  #kept: Kept[] = [];

  keep(fingerprint: string, { request }: Exchange, whole: Answer, { isUnread }: { isUnread: boolean }): void {
    const fits = JSON.stringify(whole).length <= gatewayLimits.keptResultBytes;
    const answer = fits ? whole : textAnswer(request, "Its result was too large to keep.", { isError: true });
    const all = [...this.#current(), { fingerprint, answer, requestId: request.id, answeredAt: Date.now(), isUnread }];
    const spare = all.find((kept) => !kept.isUnread) ?? all[0];
    this.#kept = all.length > gatewayLimits.keptResults ? all.filter((other) => other !== spare) : all;
  }

  /** The client cancelled this request while its answer was on the way. */
  markUnread(id: unknown): void {
    const kept = this.#current().findLast(({ requestId }) => requestId === id);
    if (kept) kept.isUnread = true;
  }

  /** Each answer serves one retry, so a model that means to repeat a call can. */
  take(fingerprint: string): Answer | undefined {
    const found = this.#current().find((kept) => kept.fingerprint === fingerprint && kept.isUnread);
    this.#kept = this.#kept.filter((kept) => kept !== found);
    return found?.answer;
  }

  #current(): Kept[] {
    return this.#kept.filter(
      ({ isUnread, answeredAt }) => Date.now() - answeredAt < (isUnread ? gatewayLimits.keptResultMs : CROSSING_MS),
    );
  }
}
