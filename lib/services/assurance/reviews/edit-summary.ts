import { eq } from "drizzle-orm";
import { reviews } from "@/db/schema";
import { type Review, reviewOperations } from "@/lib/contract/assurance/reviews";
import { refOf } from "@/lib/domain/shared/actors";
import { authorise } from "@/lib/services/shared/authorise";
import { runCommand } from "@/lib/services/shared/command";
import type { Caller } from "@/lib/services/shared/context";
import { parse } from "@/lib/services/shared/parse";
import { requireUnchanged } from "@/lib/services/shared/unchanged";
import { getReview } from "./get";
import { lockOpenReview, requireLatest } from "./writing";

export async function editReviewSummary(caller: Caller, given: unknown): Promise<Review> {
  authorise(caller, "operate");
  const input = parse(reviewOperations.editReviewSummary.input, given);
  const { holdId, summary } = input;
  await runCommand(caller, { name: "editReviewSummary", input }, async (tx) => {
    const { summary: stored, summaryVersion, summaryEditedBy } = await lockOpenReview(tx, caller, holdId);
    requireLatest("summary", input, { version: summaryVersion, editedBy: summaryEditedBy });
    requireUnchanged(input.expected, { summary: stored }, { summary });
    await tx
      .update(reviews)
      .set({ summary, summaryVersion: summaryVersion + 1, summaryEditedBy: refOf(caller.actor) })
      .where(eq(reviews.holdId, holdId));
  });
  return getReview(caller, { holdId });
}
