import type { Item } from "../protocol/index.ts";
import type { Link, Received } from "./link.ts";
import type { Stop } from "./stop.ts";

export type Send = (item: Item) => Promise<Received>;

/** An entry's way to send items. Answers that end its ownership, or hold it, become its stop. */
export function openChannel(link: Link, stop: Stop, onRefused: (message: string) => void): Send {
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
