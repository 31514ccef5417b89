import { sql } from "drizzle-orm";
import { readTogether, rowsOf } from "@/db/bulk";
import { reviewActions, reviewNotes, reviews } from "@/db/schema";
import { type Review, reviewOperations } from "@/lib/contract/assurance/reviews";
import { draftSummary } from "@/lib/domain/assurance/reviews/draft-summary";
import { reviewToMarkdown } from "@/lib/domain/assurance/reviews/markdown";
import { iso } from "@/lib/domain/shared/time";
import { findHold } from "@/lib/services/engine/queries/holds";
import { authorise } from "@/lib/services/shared/authorise";
import type { Caller } from "@/lib/services/shared/context";
import { parse } from "@/lib/services/shared/parse";
import { readFixChecks } from "./read-fix-checks";
import { readMissingLeadUp, readReport } from "./reports";
import { toAction, toNote } from "./views";

export async function getReview(caller: Caller, input: unknown): Promise<Review> {
  authorise(caller, "read");
  const { holdId } = parse(reviewOperations.getReview.input, input);
  const hold = await findHold(caller.db.orm, holdId);
  const report = await readReport(caller.db, hold, await readMissingLeadUp(caller, hold));
  const ofHold = sql`where hold_id = ${holdId}`;
  const written = await readTogether(caller.db.orm, {
    reviews: rowsOf(reviews, ofHold),
    notes: rowsOf(reviewNotes, sql`${ofHold} order by at, created_at, id`),
    actions: rowsOf(reviewActions, sql`${ofHold} order by created_at, id`),
  });
  const [review] = written.reviews;
  return {
    ...report,
    status: !review ? "none" : review.closedAt === null ? "open" : "closed",
    openedAt: iso(review?.openedAt ?? null),
    openedBy: review?.openedBy ?? null,
    closedAt: iso(review?.closedAt ?? null),
    closedBy: review?.closedBy ?? null,
    summary: {
      text: review?.summary ?? "",
      version: review?.summaryVersion ?? 0,
      editedBy: review?.summaryEditedBy ?? null,
    },
    draftSummary: draftSummary(report),
    notes: written.notes.map(toNote),
    actions: written.actions.map(toAction),
    checks: await readFixChecks(caller.db, report),
  };
}

export async function getReviewAsMarkdown(caller: Caller, input: unknown): Promise<string> {
  authorise(caller, "read");
  const { holdId, timeZone } = parse(reviewOperations.getReviewAsMarkdown.input, input);
  return reviewToMarkdown(await getReview(caller, { holdId }), caller.projectUrl, timeZone);
}
