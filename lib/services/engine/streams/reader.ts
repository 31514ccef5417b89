import { payloadNames } from "@/lib/domain/engine/model/payload-names";
import { hasEnded } from "@/lib/domain/engine/model/streams";
import { auditOpening } from "@/lib/services/engine/payloads/openings";
import { chunkShower, presented, showPayloads } from "@/lib/services/engine/payloads/show";
import type { Caller } from "@/lib/services/shared/context";
import { finishedStatuses, type StreamItem } from "@/sdk/src/protocol";
import type { Part, StreamPage } from "./pages";

/** The trail has one entry for many looks at a payload, so it need not be asked about each chunk. */
const AUDIT_AGAIN_MS = 60_000;

/** The server's end of a reader's connection. */
export interface ReaderStream {
  /** Fires when the reader has gone, or the server is stopping. */
  ended: AbortSignal;
  readonly isBackedUp: boolean;
  onDrained?(): void;
  send(events: { id?: number; data?: StreamItem }[]): void;
  end(): void;
}

type Run = NonNullable<StreamPage["run"]>;

/** One caller who follows one run. */
export class StreamReader {
  private auditDueAt = 0;

  constructor(
    private readonly caller: Caller,
    readonly stream: ReaderStream,
    readonly runId: string,
    /** The offset of the next item to send. */
    public from: number,
  ) {}

  /** Sends the page's items, as the caller may see them. Gives true if the run has more. */
  async take({ run, parts }: StreamPage): Promise<boolean> {
    if (!run) {
      this.stream.end();
      return false;
    }
    const hasChunks = parts.some(({ type }) => type === "chunk");
    const show = hasChunks ? await chunkShower(this.caller, run, () => this.audit(run)) : () => null;
    const items = parts.flatMap((part) => itemsOf(part, show)).filter(({ offset }) => offset >= this.from);
    // Without parts, the rest of the stream has been trimmed.
    const next = (parts.at(-1)?.lastOffset ?? run.stream.length - 1) + 1;
    const end = next === run.stream.length && hasEnded(run.stream, run.finishedAt) ? await this.endOf(run) : [];
    this.stream.send([...items, ...end].map((item) => ({ id: item.offset, data: item })));
    this.from = next;
    if (end.length > 0) this.stream.end();
    return next < run.stream.length;
  }

  private async audit(run: Run): Promise<void> {
    if (performance.now() < this.auditDueAt) return;
    await auditOpening(this.caller, run, ["stream"]);
    this.auditDueAt = performance.now() + AUDIT_AGAIN_MS;
  }

  private async endOf(run: Run): Promise<StreamItem[]> {
    const status = finishedStatuses.find((finished) => finished === run.status);
    if (!status) return [];
    const end = { offset: run.stream.length - 1, type: "end", status } as const;
    if (status !== "completed") return [status === "failed" && run.error ? { ...end, error: run.error } : end];
    const shown = await showPayloads(this.caller, run, [payloadNames.result]);
    return [{ ...end, result: presented(shown.get(payloadNames.result), false) }];
  }
}

function itemsOf(part: Part, show: (encoded: string | undefined) => unknown): StreamItem[] {
  const { type, lastOffset, count, operation, content } = part;
  // A stored `end` may be void by now, so the run's own is made from the run.
  if (type === "end") return [];
  if (type === "retract") return [{ offset: lastOffset, type, operation: operation ?? "" }];
  if (type !== "chunk") return [{ offset: lastOffset, type }];
  const values: string[] = JSON.parse(content ?? "[]");
  return Array.from({ length: count }, (_, index) => ({
    offset: lastOffset - count + 1 + index,
    type,
    value: presented(show(values[index]), false),
    ...(operation !== null && { operation }),
  }));
}
