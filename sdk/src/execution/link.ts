import type { Answer, Item, Note } from "../protocol/index.ts";

/** An answer as the worker has it. An admission can be asked whether its time has run out. */
export type Received = Answer & { hasExpired?(): boolean };

/** All that an entry knows of the server. The worker's outbox is one link, and the testing harness has another. */
export interface Link {
  /** It was answered a moment ago and has little unanswered, so a step need not wait for its checkpoint. */
  readonly keepsUp?: boolean;
  /** Answers come in the order of the items. Never rejects, and never gives `retry`: the link does the retrying. */
  send(item: Item): Promise<Received>;
  /** The entry is stopping, so nothing of it should wait to share a request. */
  hurry?(): void;
  note(note: Note): void;
}
