import { eq } from "drizzle-orm";
import { reviews } from "@/db/schema";
import { refOf } from "@/lib/domain/access";
import type { Review } from "@/lib/domain/review/views";
import { authorise } from "@/lib/services/authorise";
import { runCommand } from "@/lib/services/command";
import type { Caller } from "@/lib/services/context";
import { ServiceError } from "@/lib/services/errors";
import { findHold } from "@/lib/services/holds/find";
import { holdInput } from "@/lib/services/holds/get";
import { parse } from "@/lib/services/parse";
import { getReview } from "./get";
import { renewReport } from "./reports";
import { lockReview, now } from "./writing";

export async function closeReview(caller: Caller, given: unknown): Promise<Review> {
  authorise(caller, "operate");
  const input = parse(holdInput, given);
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
