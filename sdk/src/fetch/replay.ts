import type { Context } from "../agent/context.ts";
import { journalledKeys } from "../execution/context.ts";
import { areEquals } from "../execution/identity.ts";
import type { Exchange } from "./live.ts";
import type { Recording } from "./recording.ts";
import { piecesOf } from "./stored-body.ts";

/** How much longer than the first time a caller may take to give a request up. */
const GIVE_UP_SLACK_MS = 1000;

/**
 * Arranges for a journalled response to reach the caller as it did the first time. Gives the function that shows it,
 * which must be called if the call settles before the response's moment has come.
 */
export function replay({ response, givenUp }: Recording, exchange: Exchange, ctx: Context): () => void {
  const { key, delivery, previews } = exchange;
  const show = () => {
    if (!response || delivery.opened) return;
    delivery.open(response, response.body !== null);
    for (const piece of piecesOf(response.body ?? []).slice(0, givenUp?.pieces)) delivery.add(piece);
    delivery.followSignal();
  };
  if (response) previews.replay(key, response.shownAt, show);

  // A client treats an abort that nobody asked for as its own time-out, and tries again. So the replay waits for the
  // caller to abort once more, unless trying again is just what it did.
  if (givenUp && !wasRetriedAtOnce(ctx, key)) {
    delivery.givenUp.signal.addEventListener("abort", previews.delay(key, givenUp.afterMs + GIVE_UP_SLACK_MS));
    if (!response) delivery.followSignal();
  }
  return show;
}

function wasRetriedAtOnce(ctx: Context, key: string): boolean {
  const keys = journalledKeys(ctx);
  return areEquals(key, keys[keys.indexOf(key) + 1] ?? "");
}
