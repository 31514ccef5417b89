import { refusal } from "../adapter/refusal.ts";
import { delay } from "../support/time.ts";

/** The journal has it as it is, or, for a request that is an effect, after a name. */
const KEY = /model [0-9a-f]{20} [0-9a-f]{20} \d+$/;
/** How long a request that matches only in part waits for one that matches in full. */
const PATIENCE_MS = 1000;

/**
 * Gives each model request of a step its key, from two digests. `conversation` covers its place and its messages, apart
 * from system messages. `setting` covers those and the model's settings.
 *
 * Parallel requests may differ only in their setting, as those to a panel of judges do. But a setting may also change
 * between executions, because a system message often holds the time. So a request takes over an earlier one that matches
 * in full if there is one, and otherwise one with the same conversation that no other request comes to claim.
 */
export class RequestKeys {
  readonly #known: string[];
  /** By key: whether the request that has it matched in full. */
  readonly #claims = new Map<string, boolean>();
  /** Settings have been seen to change in this step, so waiting again would only slow its replay. */
  #settingsChange = false;

  constructor(journalled: readonly string[]) {
    this.#known = journalled.flatMap((key) => KEY.exec(key)?.[0] ?? []);
  }

  /** The interrupted nodes are about to make their requests again. */
  rewind(): void {
    this.#claims.clear();
  }

  async claim(conversation: string, setting: string): Promise<string> {
    const [similar, same] = [`model ${conversation} `, `model ${conversation} ${setting} `];
    const unclaimed = (prefix: string) => this.#known.find((key) => key.startsWith(prefix) && !this.#claims.has(key));
    if (this.#known.some((key) => key.startsWith(same) && this.#claims.get(key) === false)) throw this.#mixedUp();
    if (!unclaimed(same) && unclaimed(similar) && !this.#settingsChange) await delay(PATIENCE_MS);
    const key = unclaimed(same) ?? unclaimed(similar) ?? this.#add(same);
    this.#claims.set(key, key.startsWith(same));
    this.#settingsChange ||= !key.startsWith(same);
    return key;
  }

  #add(prefix: string): string {
    let count = 1;
    while (this.#known.includes(`${prefix}${count}`)) count++;
    this.#known.push(`${prefix}${count}`);
    return `${prefix}${count}`;
  }

  #mixedUp(): Error {
    const message =
      "Two model requests of one node differ only in their system messages or settings, and one was given the other's reply on a replay. Make them from separate nodes, or let their other messages differ.";
    return refusal(message);
  }
}
