import type { ServerResponse } from "node:http";
import { json } from "node:stream/consumers";
import type { Random } from "../shared/random";
import { type EffectRequest, kindOf, now, type Verdict } from "../shared/workload";
import { listen } from "./listen";
import { Triggers } from "./triggers";

export interface Attempt extends EffectRequest {
  at: number;
  /** Only an idempotent effect is ever `deduplicated`. */
  outcome: "landed" | "deduplicated" | "refused";
  receipt: number;
  /** False if the ledger hung up, so that the worker saw an error. */
  answered: boolean;
}

/** A `reconcile` was told that the effect had not happened. */
export interface Denial {
  idempotencyKey: string;
  at: number;
}

export type Ledger = Awaited<ReturnType<typeof startLedger>>;

const TROUBLE = 0.01;
/** Of payments: the share that it refuses, and the share that it hangs up on, refused or not. */
const PAYMENT_TROUBLE = { refused: 0.25, unanswered: 0.5 };

/** The other system. It knows what really happened, and nothing of Pausepoint. */
export async function startLedger(random: Random) {
  const attempts: Attempt[] = [];
  const denials: Denial[] = [];
  const receipts = new Map<string, number>();
  const voidedAt = new Map<string, number>();
  const lapsedLocks = new Set<string>();
  const arrivals = new Triggers<EffectRequest>();

  function verdictOn(idempotencyKey: string): Verdict {
    const result = receipts.get(idempotencyKey);
    return result === undefined ? { happened: false } : { happened: true, result };
  }

  function perform(request: EffectRequest, response: ServerResponse): void {
    const { idempotencyKey, key, askedAt, order } = request;
    const earlier = kindOf(key) === "idempotent" ? receipts.get(idempotencyKey) : undefined;
    const isRefused =
      askedAt < (voidedAt.get(idempotencyKey) ?? 0) || random.chance(order ? PAYMENT_TROUBLE.refused : TROUBLE);
    const outcome = isRefused ? "refused" : earlier === undefined ? "landed" : "deduplicated";
    const receipt = earlier ?? attempts.length;
    const answered = order ? !random.chance(PAYMENT_TROUBLE.unanswered) : isRefused || !random.chance(TROUBLE);
    attempts.push({ ...request, at: now(), outcome, receipt, answered });
    if (outcome === "landed" && !receipts.has(idempotencyKey)) receipts.set(idempotencyKey, receipt);
    const answer = () => (answered ? response.writeHead(isRefused ? 409 : 200).end(`${receipt}`) : response.destroy());
    arrivals.offer(request);
    setTimeout(answer, random.between(0, 60));
  }

  const server = await listen(async (request, response) => {
    // A worker may be killed half-way through its request.
    const body = (await json(request).catch(() => undefined)) as EffectRequest | undefined;
    if (!body) return;
    if (request.url === "/perform") return perform(body, response);
    if (request.url === "/holds-lock") return void response.end(JSON.stringify(!lapsedLocks.has(body.agent)));
    const verdict = verdictOn(body.idempotencyKey);
    if (!verdict.happened) denials.push({ idempotencyKey: body.idempotencyKey, at: now() });
    response.end(JSON.stringify(verdict));
  });

  return {
    ...server,
    attempts,
    denials,
    /** Effects that have been carried out or refused, and not yet answered. */
    arrivals,
    lapseLockOf: (agent: string) => void lapsedLocks.add(agent),
    /** As a careful person would: before saying that it did not happen, makes sure that it no longer can. */
    investigate(idempotencyKey: string): Verdict {
      voidedAt.set(idempotencyKey, now());
      return verdictOn(idempotencyKey);
    },
  };
}
