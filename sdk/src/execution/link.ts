import type { Answer, Item, Note } from "../protocol/index.ts";
import type { Stop } from "./stop.ts";

/** The server's answer to an item. If it admits an effect, `hasExpired` says whether it is too late to start that. */
export type Received = Answer & { hasExpired?(): boolean };

/**
 * An execution's connection to the server. A worker implements it with `RunQueue`, and `testResume` with `MemoryLink`.
 */
export interface Link {
  /**
   * True while few items await an answer, and none has failed. A step may then see an effect's result before that has
   * been committed.
   */
  readonly canSendAhead?: boolean;
  /**
   * True if, besides, the step that is ending has done little since an answer or an effect's end. The next step may then
   * begin before the last checkpoint has been committed.
   */
  readonly canRunAhead?: boolean;
  /** Answers come in the order of the items. Never rejects, and never gives `retry`: the link does the retrying. */
  send(item: Item): Promise<Received>;
  /** Called when the execution is stopping. From then on its items are not delayed to share a request with others. */
  sendWithoutDelay?(): void;
  note(note: Note): void;
}

export type Send = (item: Item) => Promise<Received>;

/**
 * Makes the function through which an execution sends items. An answer that says that the run is held or revoked, or
 * that refuses the item, also requests the execution's stop.
 */
export function createSend(link: Link, stop: Stop, onRefused: (message: string) => void): Send {
  return async (item) => {
    if (stop.revoked && item.type !== "effect_ended") return { type: "revoked", reason: stop.revoked };
    const answer = await link.send(item);
    if (answer.type === "held") stop.signal("pause");
    if (answer.type === "revoked") stop.revoke(answer.reason);
    if (answer.type === "refused" && !stop.revoked) {
      onRefused(answer.message);
      stop.revoke("lost");
    }
    return answer;
  };
}
