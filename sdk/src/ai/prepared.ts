import type { ModelMessage } from "ai";
import { textOf, withoutRepeats, withRepeats } from "./repeats.ts";
import { upgradeMessages } from "./upgrade.ts";
import { packed, unpacked } from "./values.ts";

/** What `prepareStep` has made of the first `count` messages of the transcript. */
export interface PreparedMessages {
  count: number;
  /** Packed, and without what the transcript has. */
  messages: unknown;
}

/** The transcript as it was before `prepareStep`, which may change its messages in place. */
export class Original {
  readonly #messages: unknown[];

  constructor(transcript: ModelMessage[]) {
    this.#messages = transcript.map(packed);
  }

  /** A copy of the messages with which the next step begins. */
  open({ count, messages }: PreparedMessages = { count: 0, messages: [] }): ModelMessage[] {
    const prepared = withRepeats(messages, this.#messages) as unknown[];
    const opened = unpacked<ModelMessage[]>([...prepared, ...this.#messages.slice(count)]);
    upgradeMessages(opened);
    return opened;
  }

  /** `undefined` if these messages are the transcript itself. */
  store(messages: ModelMessage[]): PreparedMessages | undefined {
    const stored = messages.map(packed);
    if (textOf(stored) === textOf(this.#messages)) return undefined;
    return { count: this.#messages.length, messages: withoutRepeats(stored, this.#messages) };
  }
}
