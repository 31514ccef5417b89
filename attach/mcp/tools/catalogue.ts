import { gatewayLimits } from "@/attach/mcp/shared/limits";
import { fieldsOf, type Question, questionLike, revisionOf } from "@/attach/mcp/shared/messages";
import type { Upstream } from "@/attach/mcp/upstream/upstream";
import { within } from "@/sdk/src/support/time";

interface Listing {
  tools: Map<unknown, Record<string, unknown>>;
  listedAt: number;
  /** How long its hints may be believed. */
  ttlMs: number;
}

const LIST_MS = 30_000;
/** Not every server says when its list changes. */
const MOST_AGE_MS = 60_000;

export function toolsIn(result: Record<string, unknown>): Record<string, unknown>[] {
  return Array.isArray(result.tools) ? result.tools.map(fieldsOf) : [];
}

const hintsReadOnly = (tool: unknown): boolean => fieldsOf(fieldsOf(tool).annotations).readOnlyHint === true;

/** The server's tools. The gateway lists them itself, since a client may read only some pages, or none. */
export class Catalogue {
  readonly #upstream: Upstream;
  readonly #waitMs: number;
  #listing: Listing | undefined;
  #underWay: Promise<void> | undefined;
  #changes = 0;

  /** `waitMs` is how long a call waits for the list. */
  constructor(upstream: Upstream, waitMs: number) {
    this.#waitMs = waitMs;
    this.#upstream = upstream;
  }

  forget(): void {
    this.#listing = undefined;
    this.#underWay = undefined;
    this.#changes++;
  }

  /** Without a list that is fresh, the answer is no. An old list is enough for a no, which only sends a call to the gate. */
  async isHintedReadOnly(call: Question): Promise<boolean> {
    const known = this.#listing;
    const maxAgeMs = known && hintsReadOnly(known.tools.get(call.params?.name)) ? known.ttlMs : MOST_AGE_MS;
    return hintsReadOnly(await this.#find(call, maxAgeMs));
  }

  async inputSchemaOf(call: Question): Promise<unknown> {
    const known = this.#listing?.tools.get(call.params?.name);
    return (known ?? (await this.#find(call, MOST_AGE_MS)))?.inputSchema;
  }

  async #find(call: Question, maxAgeMs: number): Promise<Record<string, unknown> | undefined> {
    if (this.#listing && Date.now() - this.#listing.listedAt >= maxAgeMs) this.#listing = undefined;
    // A list that changed while it was being read is read once more.
    const deadline = Date.now() + this.#waitMs;
    for (let tries = 0; tries < 2 && !this.#listing; tries++) {
      this.#underWay ??= this.#refresh(call);
      await within(deadline - Date.now(), this.#underWay);
    }
    return this.#listing?.tools.get(call.params?.name);
  }

  async #refresh(call: Question): Promise<void> {
    const changes = this.#changes;
    const listing = await this.#list(call).catch(() => undefined);
    if (changes !== this.#changes) return;
    this.#listing = listing;
    this.#underWay = undefined;
  }

  async #list(call: Question): Promise<Listing | undefined> {
    const signal = AbortSignal.timeout(LIST_MS);
    const tools: Listing["tools"] = new Map();
    let ttlMs = MOST_AGE_MS;
    let cursor: unknown;
    for (let page = 0; page < gatewayLimits.toolPages; page++) {
      const answer = await this.#upstream.ask(questionLike(call, "tools/list", { cursor }), { signal });
      if ("error" in answer) return undefined;
      // Of two tools with one name, either may be the one that runs.
      for (const tool of toolsIn(answer.result))
        if (!tools.has(tool.name) || !hintsReadOnly(tool)) tools.set(tool.name, tool);
      // Without a session, a change is announced only to subscribers, and the list says how long it holds.
      if (revisionOf(call) !== undefined) ttlMs = Math.min(ttlMs, Number(answer.result.ttlMs) || 0);
      cursor = answer.result.nextCursor;
      if (!cursor) break;
    }
    return { tools, listedAt: Date.now(), ttlMs };
  }
}
