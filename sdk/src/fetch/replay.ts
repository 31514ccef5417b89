import type { Context } from "../agent/context.ts";
import { journalledKeys } from "../execution/context.ts";
import { nextOfEquals } from "../execution/identity.ts";
import type { Exchange } from "./live.ts";
import { hasFailed, type Recording } from "./recording.ts";
import { piecesOf } from "./stored-body.ts";

/** How much longer than the first time a caller may take to give a request up. */
const GIVE_UP_SLACK_MS = 1000;
/** How long a caller may wait before it repeats a failed request, as the journal says that it will. */
const LONGEST_BACKOFF_MS = 120_000;

/**
 * Arranges for a journalled response to reach the caller as it did the first time. Gives the function that shows it,
 * which must be called if the call settles before the response's moment has come.
 */
export function replay(recording: Recording, exchange: Exchange, ctx: Context): () => void {
  const { response } = recording;
  const { key, delivery, previews } = exchange;
  const show = () => {
    if (!response || delivery.opened) return;
    delivery.open(response, response.body !== null);
    for (const piece of piecesOf(response.body ?? []).slice(0, recording.givenUp?.pieces)) delivery.add(piece);
    delivery.followSignal();
  };
  if (response) previews.replay(key, response.shownAt, show);
  allowForTimers(recording, exchange, ctx);
  return show;
}

/** A client's time-outs and back-offs take real time on a replay too, which must not be taken for a changed course. */
function allowForTimers(recording: Recording, { key, delivery, previews }: Exchange, ctx: Context): void {
  const retry = nextOfEquals(key);
  previews.endDelay(key);
  if (hasFailed(recording) && previews.recorded(retry)) previews.delay(retry, LONGEST_BACKOFF_MS);
  if (!recording.givenUp) return;

  // A client treats an abort that nobody asked for as its own time-out, and tries again. So the replay waits for the
  // caller to abort once more, unless trying again is just what it did next.
  const keys = journalledKeys(ctx);
  if (keys[keys.indexOf(key) + 1] === retry) return;
  previews.delay(key, recording.givenUp.afterMs + GIVE_UP_SLACK_MS);
  delivery.givenUp.signal.addEventListener("abort", () => previews.endDelay(key));
  if (!recording.response) delivery.followSignal();
}
