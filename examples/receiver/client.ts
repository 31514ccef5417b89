import { type LeaseDefinition, notPerformed, type Reconciled } from "pausepoint/sdk";
import type { LedgerEntry, Posting } from "./ledger.ts";
import type { Lock } from "./locks.ts";

/** How the sample agents reach the receiver. It stands where a payment or mail provider's library would. */
export class Receiver {
  readonly #url: string;

  constructor(url: string) {
    this.#url = url;
  }

  /** `delayMs` makes it a slow write. */
  post(posting: Posting & { delayMs?: number }, signal?: AbortSignal): Promise<LedgerEntry> {
    return this.#request("/ledger", posting, signal);
  }

  /** How many postings a run has made to an account. */
  async count(filter: Pick<Posting, "account" | "runId">, signal?: AbortSignal): Promise<number> {
    const response = await fetch(`${this.#url}/ledger?${new URLSearchParams(filter)}`, { signal });
    const { entries }: { entries: LedgerEntry[] } = await response.json();
    return entries.length;
  }

  /** For `reconcile`. "It did not happen" is safe to say, because the look-up also cancels a slow write. */
  async reconcile(requestId: string): Promise<Reconciled<LedgerEntry>> {
    const { entry } = await this.#request<{ entry?: LedgerEntry }>("/ledger/find-or-cancel", { requestId });
    return entry ? { happened: true, result: entry } : { happened: false };
  }

  putFile(name: string, content: string): Promise<{ name: string }> {
    return this.#request("/files", { name, content });
  }

  /** A lease on one row of the lock table. Its value is the lock's token. */
  lock(ttlMs: number, onPause: "renew" | "release"): LeaseDefinition<{ name: string }, number> {
    return {
      ttlMs,
      onPause,
      acquire: async ({ name }, { leaseId: holder }) =>
        (await this.#request<Lock>("/locks/acquire", { name, holder, ttlMs })).token,
      renew: (_, { args: { name }, leaseId: holder }) => this.#request("/locks/renew", { name, holder, ttlMs }),
      release: (_, { args: { name }, leaseId: holder }) => this.#request("/locks/release", { name, holder }),
    };
  }

  async #request<Answer>(path: string, fields: object, signal?: AbortSignal): Promise<Answer> {
    const headers = { "content-type": "application/json" };
    const response = await fetch(this.#url + path, { method: "POST", headers, body: JSON.stringify(fields), signal });
    if (response.ok) return response.json();
    const error = new Error(`The receiver answered ${response.status}: ${await response.text()}`);
    // A 4xx is a refusal. Anything else may have come after the write.
    throw response.status < 500 ? notPerformed(error) : error;
  }
}
