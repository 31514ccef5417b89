import { gatewayLimits } from "@/attach/mcp/shared/limits";
import { HttpRefusal } from "./guard";

export interface HttpClient {
  /** How long it is kept while it has no request or stream open. */
  readonly idleMs: number;
  /** Whether it keeps a stream open for as long as it is there, so that without one it has probably gone. */
  readonly isListener?: boolean;
  close(why: "idle" | "exit"): Promise<void>;
}

interface Entry<Client> {
  client: Client;
  uses: number;
  lastUsedAt: number;
  timer?: NodeJS.Timeout;
}

/** A client that was heard from this recently is between two requests, and keeps its place. */
const RECENT_MS = 60_000;

/** The listener's clients. Few say goodbye, so one that stays idle is closed. */
export class Clients {
  readonly #entries = new Map<string, Entry<HttpClient>>();
  readonly #closing = new Set<Promise<void>>();
  #isExiting = false;

  get(key: string): HttpClient | undefined {
    return this.#entries.get(key)?.client;
  }

  add<Client extends HttpClient>(key: string, create: () => Client): Client {
    if (this.#isExiting) throw new HttpRefusal(503, "The gateway is shutting down.");
    if (this.#entries.size + this.#closing.size >= gatewayLimits.clients) this.#makeRoom();
    const client = create();
    this.#entries.set(key, { client, uses: 0, lastUsedAt: Date.now() });
    return client;
  }

  /** Counts a client as busy until `ended` aborts. */
  use(key: string, ended: AbortSignal): void {
    const entry = this.#entries.get(key);
    if (!entry) return;
    clearTimeout(entry.timer);
    entry.uses++;
    const release = (): void => {
      entry.lastUsedAt = Date.now();
      if (--entry.uses > 0) return;
      entry.timer = setTimeout(() => this.remove(key, entry.client, "idle"), entry.client.idleMs).unref();
    };
    if (ended.aborted) release();
    else ended.addEventListener("abort", release);
  }

  remove(key: string, client: HttpClient, why: "idle" | "exit"): void {
    const entry = this.#entries.get(key);
    if (entry?.client !== client) return;
    clearTimeout(entry.timer);
    this.#entries.delete(key);
    const closing = client.close(why).finally(() => this.#closing.delete(closing));
    this.#closing.add(closing);
  }

  /** Each stays listed meanwhile, since a call that is draining may need its client's answer to a question. */
  async closeAll(): Promise<void> {
    this.#isExiting = true;
    await Promise.all([...this.#closing, ...[...this.#entries.values()].map(({ client }) => client.close("exit"))]);
  }

  #makeRoom(): void {
    const [idlest] = [...this.#entries]
      .filter(
        ([, { client, uses, lastUsedAt }]) => uses === 0 && (client.isListener || Date.now() - lastUsedAt >= RECENT_MS),
      )
      .sort(([, a], [, b]) => a.lastUsedAt - b.lastUsedAt);
    if (!idlest || this.#closing.size >= gatewayLimits.clients)
      throw new HttpRefusal(503, `The gateway has ${gatewayLimits.clients} clients, which is its limit.`);
    this.remove(idlest[0], idlest[1].client, "idle");
  }
}
