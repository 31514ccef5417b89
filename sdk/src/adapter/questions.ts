import type { Context } from "../agent/context.ts";
import { journalledKeys, leaveUnread } from "../execution/context.ts";
import { EARLY_POLL } from "../execution/journal.ts";
import { digest } from "../support/storable.ts";

const SHOWN = /^question ([0-9a-f]{20})$/;
const NUMBERED_ANSWER = /^answer( \(\d+\))?$/;

/**
 * Puts one step's questions to a person, one at a time. A message answers only the question that the run showed when it
 * was sent, so the messages that are already in the inbox are passed over first. Then the question journals, under
 * its own id, that it was shown, and its answer.
 */
export class Questions {
  /** Whether a message came too early to be an answer. */
  hasPassedOver = false;
  readonly #ctx: Context;
  readonly #journalled: readonly string[];
  readonly #uses = new Map<string, number>();
  readonly #answers = new Map<string, Promise<unknown>>();
  #polls = 0;
  #queue: Promise<unknown> = Promise.resolve();
  /** How many answers have been taken under key scheme 1, which only numbers them. `undefined` under scheme 2. */
  #numbered: number | undefined;

  constructor(ctx: Context, keyScheme: number) {
    this.#ctx = ctx;
    this.#journalled = journalledKeys(ctx);
    this.#numbered = keyScheme === 1 ? 0 : undefined;
  }

  /** `asker` says who asks. It must be the same on a replay, whatever the timing of parallel branches. */
  ask(question: string, asker: string): Promise<unknown> {
    if (this.#numbered !== undefined) {
      const key = numberedKey(++this.#numbered);
      return this.#inTurn(() => this.#showUntilAnswered(question, key));
    }
    if (this.#uses.size === 0) {
      for (const key of this.#journalled) if (key.startsWith(EARLY_POLL)) this.#replayPoll(key);
    }
    const id = this.#nextId(asker);
    this.#uses.set(asker, (this.#uses.get(asker) ?? 0) + 1);
    if (this.#isAnswered(id)) return this.#put(id, question);
    // The question that was showing when the run stopped comes first, even if its asker has yet to get there again.
    for (const key of this.#journalled) {
      const shown = SHOWN.exec(key)?.[1];
      if (shown && shown !== id && !this.#isAnswered(shown)) void this.#answerTo(shown, "");
    }
    return this.#answerTo(id, question);
  }

  /**
   * Call it before asking questions that come in no fixed order. Numbered answers do not say which of those they belong
   * to, so they are set aside and the questions asked again, unless an effect has been built on them. A replay that
   * gave them to other askers would then miss that effect, and block the run.
   */
  async distrustOrder(): Promise<void> {
    if (this.#numbered === undefined) return;
    const next = this.#journalled.indexOf(numberedKey(this.#numbered + 1));
    const rest = next === -1 ? [] : this.#journalled.slice(next);
    const askedAgain = rest.findIndex((key) => key.startsWith(EARLY_POLL));
    const since = askedAgain === -1 ? rest : rest.slice(0, askedAgain);
    if (!since.every((key) => NUMBERED_ANSWER.test(key) || key.startsWith("model "))) return;
    this.#numbered = undefined;
    for (const key of since) if (NUMBERED_ANSWER.test(key)) await this.#ctx.receive(key);
  }

  /** Which of these askers' next questions the journal answers, and whether it has anything else after such an answer. */
  recall(askers: string[]): { answered: string[]; wentOn: boolean } {
    const ids = askers.map((asker) => this.#nextId(asker));
    const answerKeys = ids.map((id) => `answer ${id}`);
    const first = this.#journalled.findIndex((key) => answerKeys.includes(key));
    const isTheirs = (key: string) => key.startsWith(EARLY_POLL) || ids.some((id) => key.endsWith(id));
    return {
      answered: askers.filter((asker) => this.#isAnswered(this.#nextId(asker))),
      wentOn: first !== -1 && !this.#journalled.slice(first).every(isTheirs),
    };
  }

  #replayPoll(key: string): void {
    this.#polls++;
    void this.#passOver(key);
  }

  #nextId(asker: string): string {
    return digest([asker, this.#uses.get(asker) ?? 0]);
  }

  #isAnswered(id: string): boolean {
    return this.#journalled.includes(`answer ${id}`);
  }

  #answerTo(id: string, question: string): Promise<unknown> {
    const answer = this.#answers.get(id) ?? this.#inTurn(() => this.#put(id, question));
    this.#answers.set(id, answer);
    return answer;
  }

  #inTurn(ask: () => Promise<unknown>): Promise<unknown> {
    this.#queue = this.#queue.then(ask);
    return this.#queue;
  }

  async #put(id: string, question: string): Promise<unknown> {
    if (!this.#journalled.includes(`question ${id}`)) await this.#passOverEarlyMessages();
    // The question shows before the journal says that it has, so a message that is taken for its answer came after it.
    const show = () => {
      this.#ctx.progress({ note: question });
      return question;
    };
    const shown = await this.#ctx.call(`question ${id}`, show, { label: "question" });
    return this.#showUntilAnswered(shown, `answer ${id}`);
  }

  async #showUntilAnswered(note: string, key: string): Promise<unknown> {
    const isOpen = !this.#journalled.includes(key);
    if (isOpen) this.#ctx.progress({ note });
    const { body } = await this.#ctx.receive(key);
    // An answer that is replayed must not clear the question of another asker.
    if (isOpen || this.#answers.size === 0) this.#ctx.progress({});
    return body;
  }

  async #passOverEarlyMessages(): Promise<void> {
    for (let found = true; found; ) found = await this.#passOver(`${EARLY_POLL}${++this.#polls}`);
  }

  /** The message returns to the inbox when the step ends, and reaches the model as any other does. */
  async #passOver(key: string): Promise<boolean> {
    const message = await this.#ctx.receive(key, { timeoutMs: 0 });
    if (message) leaveUnread(this.#ctx, message.id);
    this.hasPassedOver ||= message !== undefined;
    return message !== undefined;
  }
}

function numberedKey(count: number): string {
  return count === 1 ? "answer" : `answer (${count})`;
}
