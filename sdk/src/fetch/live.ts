import type { Previews } from "../execution/previews.ts";
import { elapsedMs, now } from "../support/time.ts";
import { withoutCredentials } from "./credentials.ts";
import type { Delivery } from "./delivery.ts";
import type { Head, Recording } from "./recording.ts";
import type { ReadRequest } from "./request.ts";
import { BodyPacker } from "./stored-body.ts";
import { UsageReader } from "./usage.ts";

export interface Exchange {
  key: string;
  request: ReadRequest;
  delivery: Delivery;
  previews: Previews;
}

/**
 * Makes the request, and passes the response to the caller as it arrives. It reads to the end whether or not the caller
 * keeps up, because the caller may be waiting for an effect, which in turn waits for this to be journalled.
 */
export async function fetchLive(send: typeof fetch, exchange: Exchange, stopped: AbortSignal): Promise<Recording> {
  const { request, delivery } = exchange;
  const givenUp = delivery.givenUp.signal;
  const startedAt = now();
  const controller = new AbortController();
  for (const signal of [stopped, givenUp]) signal.addEventListener("abort", () => controller.abort(signal.reason));
  delivery.followSignal();

  const recording: Recording = {};
  try {
    controller.signal.throwIfAborted();
    const response = await send(request.input, { ...request.init, signal: controller.signal });
    await read(response, exchange, recording, controller.signal);
  } catch (error) {
    recording.error = request.credentials.maskError(givenUp.aborted ? givenUp.reason : error);
    if (givenUp.aborted) recording.givenUp = { afterMs: elapsedMs(startedAt), pieces: delivery.piecesRead };
  }
  return recording;
}

async function read(response: Response, exchange: Exchange, recording: Recording, signal: AbortSignal): Promise<void> {
  const { key, request, delivery, previews } = exchange;
  const { credentials } = request;
  const head: Head = {
    status: response.status,
    statusText: credentials.mask(response.statusText),
    headers: credentials.maskHeaders(response.headers),
    ...(response.redirected && { redirectedTo: credentials.mask(withoutCredentials(response.url)) }),
  };
  signal.throwIfAborted();
  const shownAt = previews.begin(key, () => delivery.givenUp.abort());
  recording.response = { ...head, body: null, shownAt };
  // A call may go on through its agent's grace period, but the step must learn nothing more of it.
  if (!previews.frozen) delivery.open(head, response.body !== null);
  if (!response.body) return;

  const contentType = response.headers.get("content-type") ?? "";
  const packer = new BodyPacker();
  const usage = new UsageReader(contentType);
  const write = (piece: Buffer) => {
    if (piece.length === 0) return;
    packer.add(piece);
    usage.add(piece);
    delivery.add(piece);
  };
  // A refusal often quotes the key that it refuses.
  const sink =
    response.status >= 400 ? credentials.masking(write) : { write: (piece: Uint8Array) => write(Buffer.from(piece)) };
  try {
    await response.body.pipeTo(new WritableStream(sink), { signal });
  } finally {
    if (!signal.aborted || delivery.givenUp.signal.aborted) {
      recording.response.body = packer.finish({ preferText: !contentType.includes("text/event-stream") });
      recording.usage = usage.finish();
    }
  }
}
