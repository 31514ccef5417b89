import { eq } from "drizzle-orm";
import { reviews } from "@/db/schema";
import { refOf } from "@/lib/domain/access";
import type { Review } from "@/lib/domain/review/views";
import { authorise } from "@/lib/services/authorise";
import { runCommand } from "@/lib/services/command";
import type { Caller } from "@/lib/services/context";
import { holdInput } from "@/lib/services/holds/get";
import { parse } from "@/lib/services/parse";
import { getReview } from "./get";
import { lockReview, now } from "./writing";

/** Opens a review that is closed or not yet begun. */
export async function openReview(caller: Caller, given: unknown): Promise<Review> {
  authorise(caller, "operate");
  const input = parse(holdInput, given);
  await runCommand(caller, { name: "openReview", input }, async (tx) => {
    if ((await lockReview(tx, caller, input.holdId)).closedAt === null) return;
    await tx
      .update(reviews)
      .set({ openedAt: now, openedBy: refOf(caller.actor), closedAt: null, closedBy: null, closedWith: null })
      .where(eq(reviews.holdId, input.holdId));
  });
  return getReview(caller, input);
}
