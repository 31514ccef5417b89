import { isDeepStrictEqual } from "node:util";
import type { Batch, BatchAnswer, Item } from "@/sdk/src/protocol";
import type { Exchange, Tap } from "@/test/support/worker-proxy";
import { difference, isObject, show } from "./match";

const UNKNOWN_FIELD = { fromALaterServer: { type: "pause" } };

/** What passes between a scenario's workers and the server. It finds the faults that no scenario allows. */
export class Wire implements Tap {
  /** The ids of the workers that have opened a stream, oldest first. */
  readonly workerIds = new Set<string>();
  readonly registrations: unknown[] = [];
  /** Each item that the server has answered, with that answer as its `answer`. */
  readonly items: unknown[] = [];
  fault: string | undefined;
  addsUnknowns = false;
  /** Lasts until a worker opens another stream. */
  isStreamSilent = false;
  /** What the next batches get in place of their answers: an HTTP status, or `retry` for each item. */
  readonly spoilers: (number | "retry")[] = [];
  readonly #itemsByNumber = new Map<string, Item>();
  #toWithhold: unknown;
  /** Lets the answer that is withheld go on to the worker. */
  deliver = () => {};

  /** Keeps back the answer to the next batch that has such an item, until `deliver`. */
  withhold(pattern: unknown): void {
    this.#toWithhold = pattern;
  }

  streamOpened(path: string): void {
    this.isStreamSilent = false;
    this.workerIds.add(/workers\/([^/]+)/.exec(path)?.[1] as string);
  }

  streamLine(line: string): string {
    if (this.isStreamSilent) return "";
    if (!this.addsUnknowns || !line.startsWith("data:")) return line;
    const message = JSON.parse(line.slice("data:".length));
    const { runId, epoch } = message.assignment ?? message;
    const unknown = { type: "from_a_later_server", runId, epoch };
    return `data: ${JSON.stringify(withUnknowns(message))}\n\ndata: ${JSON.stringify(unknown)}\n`;
  }

  async answer(exchange: Exchange): Promise<Exchange> {
    const { path, request, status, answer } = exchange;
    if (status === 400) this.fault ??= `the server refused a request to ${path}: ${answer}`;
    if (status !== 200) return exchange;
    if (path.endsWith("/workers")) this.registrations.push(JSON.parse(request));
    if (path.endsWith("/batch")) {
      await this.#batch(JSON.parse(request), JSON.parse(answer));
      const spoiler = this.spoilers.shift();
      if (spoiler === "retry") return { ...exchange, answer: JSON.stringify(withRetries(JSON.parse(answer))) };
      if (spoiler) return { ...exchange, status: spoiler, answer: "A proxy's page, which is not JSON" };
    }
    return this.addsUnknowns ? { ...exchange, answer: JSON.stringify(withUnknowns(JSON.parse(answer))) } : exchange;
  }

  async #batch(batch: Batch, answered: BatchAnswer): Promise<void> {
    const items = batch.runs.flatMap(({ runId, epoch, firstSeq, items }) => {
      const answers = answered.runs.find((run) => run.runId === runId && run.epoch === epoch)?.answers ?? [];
      return items.map((item, at) => {
        const answer = answers[at];
        if (answer?.type === "refused") this.fault ??= `the server refused ${show(item)}: ${answer.message}`;
        // An item that was not stored leaves its number free.
        if (answer?.type !== "revoked" && answer?.type !== "retry")
          this.#checkRepeat(`${runId} ${epoch} ${firstSeq + at}`, item);
        return { ...item, answer };
      });
    });
    this.items.push(...items);
    if (items.every((item) => difference(item, this.#toWithhold, "item"))) return;
    this.#toWithhold = undefined;
    await new Promise<void>((resolve) => {
      this.deliver = resolve;
    });
  }

  #checkRepeat(number: string, item: Item): void {
    const first = this.#itemsByNumber.get(number) ?? item;
    this.#itemsByNumber.set(number, first);
    if (!isDeepStrictEqual({ ...first, sinceSignalMs: 0 }, { ...item, sinceSignalMs: 0 }))
      this.fault ??= `one number was given to two items: ${show(first)} and ${show(item)}`;
  }
}

function withRetries({ runs }: BatchAnswer): BatchAnswer {
  const retry = { type: "retry", message: "The database is busy" } as const;
  return { runs: runs.map((run) => ({ ...run, answers: run.answers.map(() => retry) })) };
}

/** Users' values are strings on the wire, so this reaches only the protocol's own objects. */
function withUnknowns(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withUnknowns);
  if (!isObject(value)) return value;
  return {
    ...Object.fromEntries(Object.entries(value).map(([key, part]) => [key, withUnknowns(part)])),
    ...UNKNOWN_FIELD,
  };
}
