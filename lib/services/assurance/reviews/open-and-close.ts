import { eq } from "drizzle-orm";
import { reviews } from "@/db/schema";
import { type Review, reviewOperations } from "@/lib/contract/assurance/reviews";
import { refOf } from "@/lib/domain/shared/actors";
import { findHold } from "@/lib/services/engine/queries/holds";
import { authorise } from "@/lib/services/shared/authorise";
import { runCommand } from "@/lib/services/shared/command";
import type { Caller } from "@/lib/services/shared/context";
import { ServiceError } from "@/lib/services/shared/errors";
import { parse } from "@/lib/services/shared/parse";
import { getReview } from "./get";
import { renewReport } from "./reports";
import { lockReview, now } from "./writing";

/** Opens a review that is closed or not yet begun. */
export async function openReview(caller: Caller, given: unknown): Promise<Review> {
  authorise(caller, "operate");
  const input = parse(reviewOperations.openReview.input, given);
  await runCommand(caller, { name: "openReview", input }, async (tx) => {
    if ((await lockReview(tx, caller, input.holdId)).closedAt === null) return;
    await tx
      .update(reviews)
      .set({ openedAt: now, openedBy: refOf(caller.actor), closedAt: null, closedBy: null, closedWith: null })
      .where(eq(reviews.holdId, input.holdId));
  });
  return getReview(caller, input);
}

export async function closeReview(caller: Caller, given: unknown): Promise<Review> {
  authorise(caller, "operate");
  const input = parse(reviewOperations.closeReview.input, given);
  await runCommand(caller, { name: "closeReview", input }, async (tx) => {
    const hold = await findHold(tx, input.holdId);
    if (hold.releasedAt === null)
      throw new ServiceError("wrong_state", "The hold still stands. Release it before you close its review.");
    const { report } = await renewReport(tx, hold);
    if (report.figures.stoppedAt === null)
      throw new ServiceError("wrong_state", "A run is still pausing. Close the review once it has stopped.");
    if ((await lockReview(tx, caller, hold.id)).closedAt !== null) return;
    await tx
      .update(reviews)
      .set({ closedAt: now, closedBy: refOf(caller.actor), closedWith: report.findings.map(({ code }) => code) })
      .where(eq(reviews.holdId, hold.id));
  });
  return getReview(caller, input);
}
