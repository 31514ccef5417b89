import type { Item } from "../protocol/index.ts";
import { isMadeFromArguments, nameIn } from "../protocol/index.ts";
import type { Cancel } from "../support/time.ts";
import type { ExecutionEnv } from "./env.ts";
import type { Operation } from "./operations.ts";

type WaitItem = Extract<Item, { type: "wait" }>;

interface Wait {
  operation: Operation;
  item: WaitItem;
  /** A request for it is in flight. */
  asking: boolean;
  /** A poke came after that request was made, so its answer may be out of date. */
  poked: boolean;
  timer: { dueAt: number; cancel: Cancel } | undefined;
}

/**
 * Carries out one step's sleeps, receives and joins. The server records how much time each has left. This class sets a
 * timer for that time, and tells the server when it has passed.
 */
export class Waits {
  readonly #env: ExecutionEnv;
  readonly #pending = new Set<Wait>();
  #dropped = false;

  constructor(env: ExecutionEnv) {
    this.#env = env;
  }

  /** How many waits have no request in flight, and so can end only through a poke or their timer. */
  get idleCount(): number {
    return [...this.#pending].filter(({ asking }) => !asking).length;
  }

  /** True while a receive has a request in flight, whose answer may hold a message that has already left the inbox. */
  get receiving(): boolean {
    return [...this.#pending].some(({ asking, item }) => asking && item.kind === "receive");
  }

  /** Infinite if there is no timer. */
  get nextTimerMs(): number {
    let dueAt = Number.POSITIVE_INFINITY;
    for (const { timer } of this.#pending) dueAt = Math.min(dueAt, timer?.dueAt ?? dueAt);
    return dueAt - this.#env.clock.now();
  }

  run(operation: Operation, request: Omit<WaitItem, "type" | "key">): void {
    const { key } = operation;
    const item: WaitItem = { type: "wait", key, ...request, ...(isMadeFromArguments(key) && { label: nameIn(key) }) };
    const start = () => void this.#ask({ operation, item, asking: false, poked: false, timer: undefined }, item);
    // A receive waits for the replay. If its key had changed since it was journalled, it would take a second message.
    if (request.kind === "receive") operation.afterReplay(start);
    else start();
  }

  poke(): void {
    for (const wait of this.#pending) {
      if (wait.item.kind === "sleep") continue;
      if (wait.asking) wait.poked = true;
      else void this.#ask(wait, wait.item);
    }
  }

  drop(): void {
    this.#dropped = true;
    for (const { timer } of this.#pending) timer?.cancel();
  }

  async #ask(wait: Wait, item: Item): Promise<void> {
    if (this.#dropped) return;
    this.#pending.add(wait);
    wait.timer?.cancel();
    Object.assign(wait, { asking: true, poked: false, timer: undefined });
    const answer = await wait.operation.send(item);
    wait.asking = false;
    if (answer.type !== "pending" || this.#dropped) this.#pending.delete(wait);
    else if (wait.poked) void this.#ask(wait, wait.item);
    else if (answer.remainingMs !== undefined) this.#arm(wait, answer.remainingMs);
    this.#env.changes.notify();
  }

  #arm(wait: Wait, ms: number): void {
    const { clock } = this.#env;
    const cancel = clock.after(ms, () => void this.#ask(wait, { type: "wait_elapsed", key: wait.item.key }));
    wait.timer = { dueAt: clock.now() + ms, cancel };
  }
}
