import type { UIMessageChunk } from "ai";
import type { Client } from "../../client/types.ts";
import { type StreamEnd, type StreamItem, type StreamStatus, StreamView } from "../../protocol/index.ts";
import { type AnswerState, READ_AGAIN } from "./wire.ts";

/** A hold can last for hours, and proxies close a response that is silent for a minute. */
const KEEP_ALIVE_MS = 15_000;

const NOTHING_TO_SHOW =
  "The run sent no answer. Give its agent the option `chat`, and the route a token that may read payloads.";

export interface AnswerOptions {
  /** What the page is told when the run fails or is killed. By default it learns nothing of the error. */
  errorText?(end: StreamEnd): string;
}

export function stateChunk(state: AnswerState): UIMessageChunk {
  return { type: "message-metadata", messageMetadata: { pausepoint: state } };
}

/** Turns a run's items into the UI message chunks of one response. */
class Answer {
  readonly view = new StreamView();
  readonly #runId: string;
  readonly #options: AnswerOptions;
  /** How many of the view's chunks the page has been sent, and the offset that they all lie before. */
  #sentCount = 0;
  #sentUntil = 0;
  #sentStatus: StreamStatus | undefined;
  #isOutdated = false;
  /** Each turn of the agent ends with one, but the message ends only with the run. */
  #finish: UIMessageChunk | undefined;

  constructor(runId: string, options: AnswerOptions) {
    this.#runId = runId;
    this.#options = options;
  }

  get isOver(): boolean {
    return this.#isOutdated || this.view.end !== undefined;
  }

  add(item: StreamItem): void {
    this.#isOutdated ||= this.view.add(item).some(({ offset }) => offset < this.#sentUntil);
  }

  /** What there is to send since the last call. */
  *take(): Generator<UIMessageChunk> {
    const { chunks, status, end, next } = this.view;
    const state: AnswerState = { runId: this.#runId, status: "running", offset: next };
    // From the first chunk on, the page must know what to reconnect to.
    if (this.#sentStatus === undefined)
      yield { type: "start", messageId: this.#runId, messageMetadata: { pausepoint: state } };
    if (this.#isOutdated) {
      yield stateChunk(state);
      return yield { type: "error", errorText: READ_AGAIN };
    }
    for (const { value } of chunks.slice(this.#sentCount)) {
      if (!isUiChunk(value) || value.type === "start") continue;
      if (value.type === "finish") this.#finish = value;
      else yield value;
    }
    [this.#sentCount, this.#sentUntil] = [chunks.length, next];
    if (status !== this.#sentStatus) yield stateChunk({ ...state, status });
    this.#sentStatus = status;
    if (end) yield this.#ending(end);
  }

  #ending(end: StreamEnd): UIMessageChunk {
    if (end.status !== "completed") {
      const usual = end.status === "killed" ? "The answer was stopped by an operator." : "The answer failed.";
      return { type: "error", errorText: this.#options.errorText?.(end) ?? usual };
    }
    if (!this.view.chunks.some(({ value }) => isUiChunk(value))) return { type: "error", errorText: NOTHING_TO_SHOW };
    return this.#finish ?? { type: "finish" };
  }
}

function isUiChunk(value: unknown): value is UIMessageChunk {
  return typeof Object(value).type === "string";
}

/**
 * A run's answer from its start, as one message whose id is the run's. Nothing is sent until `offset` items have been
 * read, so a page that reconnects after a retraction cannot be sent the same words again.
 */
export function answerStream(
  client: Pick<Client, "stream">,
  { runId, offset }: Pick<AnswerState, "runId" | "offset">,
  options: AnswerOptions,
): ReadableStream<UIMessageChunk> {
  const left = new AbortController();
  const answer = new Answer(runId, options);

  async function relay(out: ReadableStreamDefaultController<UIMessageChunk>): Promise<void> {
    const send = (chunks: Iterable<UIMessageChunk>) => {
      if (!left.signal.aborted) for (const chunk of chunks) out.enqueue(chunk);
    };
    const keepAlive = setInterval(() => send([{ type: "message-metadata", messageMetadata: {} }]), KEEP_ALIVE_MS);
    let soon: NodeJS.Immediate | undefined;
    try {
      // A `start` empties the message, so a page that has part of it gets the `start` together with the words.
      if (offset === 0) send(answer.take());
      for await (const item of client.stream(runId, { signal: left.signal })) {
        clearImmediate(soon);
        answer.add(item);
        if (answer.isOver) break;
        // Items that arrive together are sent together, so that a page which joins late skips what is already undone.
        if (answer.view.next >= offset) soon = setImmediate(() => send(answer.take()));
      }
      send(answer.take());
    } catch (error) {
      if (left.signal.aborted) return;
      console.error(`[pausepoint] The stream of run ${runId} cannot be read:`, error);
      send([{ type: "error", errorText: "The answer cannot be read." }]);
    } finally {
      clearImmediate(soon);
      clearInterval(keepAlive);
    }
    if (!left.signal.aborted) out.close();
  }

  return new ReadableStream({ start: (out) => void relay(out), cancel: () => left.abort() });
}
