import { eq } from "drizzle-orm";
import { z } from "zod";
import { reviews } from "@/db/schema";
import type { Review } from "@/lib/domain/assurance/reviews/views";
import { refOf } from "@/lib/domain/shared/actors";
import { authorise } from "@/lib/services/shared/authorise";
import { runCommand } from "@/lib/services/shared/command";
import type { Caller } from "@/lib/services/shared/context";
import { id, text } from "@/lib/services/shared/fields";
import { parse } from "@/lib/services/shared/parse";
import { getReview } from "./get";
import { lockOpenReview, requireLatest, version } from "./writing";

export const editSummaryInput = z.strictObject({ holdId: id, summary: text(20_000).trim(), version });

export async function editReviewSummary(caller: Caller, given: unknown): Promise<Review> {
  authorise(caller, "operate");
  const input = parse(editSummaryInput, given);
  const { holdId, summary } = input;
  await runCommand(caller, { name: "editReviewSummary", input }, async (tx) => {
    const { summaryVersion, summaryEditedBy } = await lockOpenReview(tx, caller, holdId);
    requireLatest("summary", input.version, { version: summaryVersion, editedBy: summaryEditedBy });
    await tx
      .update(reviews)
      .set({ summary, summaryVersion: summaryVersion + 1, summaryEditedBy: refOf(caller.actor) })
      .where(eq(reviews.holdId, holdId));
  });
  return getReview(caller, { holdId });
}
