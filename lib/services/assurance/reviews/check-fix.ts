import { and, eq } from "drizzle-orm";
import { drills, reviewChecks } from "@/db/schema";
import { type Review, reviewOperations } from "@/lib/contract/assurance/reviews";
import { optionsFor } from "@/lib/domain/assurance/drills/create";
import { refOf } from "@/lib/domain/shared/actors";
import { shortId } from "@/lib/domain/shared/format";
import { requireFittingOptions } from "@/lib/services/assurance/drills/options";
import { insertDrill } from "@/lib/services/assurance/drills/start";
import { requireDrillable } from "@/lib/services/assurance/drills/subjects";
import { transactCommand } from "@/lib/services/engine/transaction/transact";
import { authorise } from "@/lib/services/shared/authorise";
import type { Caller } from "@/lib/services/shared/context";
import { ServiceError } from "@/lib/services/shared/errors";
import { parse } from "@/lib/services/shared/parse";
import { getReview } from "./get";
import { lockReview } from "./writing";

/** Starts a drill and links it to the review. The review may be closed, because a fix often ships later. */
export async function checkFix(caller: Caller, given: unknown): Promise<Review> {
  authorise(caller, "operate");
  const input = parse(reviewOperations.checkFix.input, given);
  const { holdId, agent, kind } = input;
  const options = optionsFor(kind, input);
  requireFittingOptions(kind, options);
  await transactCommand(caller, "shared", { name: "checkFix", input }, async (unit) => {
    await lockReview(unit.tx, caller, holdId);
    await requireDrillable(unit.tx, agent, kind);
    const running = await unit.tx
      .select({ id: drills.id })
      .from(reviewChecks)
      .innerJoin(drills, eq(drills.id, reviewChecks.drillId))
      .where(and(eq(reviewChecks.holdId, holdId), eq(drills.agent, agent), eq(drills.status, "running")));
    if (running.length > 0)
      throw new ServiceError("conflict", `A drill of ${agent} is already checking this fix. Wait for its result.`);
    const reason = `Checking the fix for hold ${shortId(holdId)}. That hold's review says which findings this drill exercised.`;
    const startedBy = refOf(caller.actor);
    const drillId = await insertDrill(unit, { agent, kind, options, reason, trigger: "command", startedBy });
    await unit.tx.insert(reviewChecks).values({ drillId, holdId });
    return drillId;
  });
  return getReview(caller, { holdId });
}
