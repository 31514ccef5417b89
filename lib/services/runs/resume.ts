import { z } from "zod";
import { refOf } from "@/lib/domain/access";
import { authorise } from "@/lib/services/authorise";
import type { Caller } from "@/lib/services/context";
import { transactCommand } from "@/lib/services/engine/transact";
import { ids } from "@/lib/services/fields";
import { findHold } from "@/lib/services/holds/find";
import { releaseRuns } from "@/lib/services/holds/release-runs";
import { parse } from "@/lib/services/parse";
import { requireRuns } from "./find";

export const resumeRunsInput = z.strictObject({ runIds: ids, holdIds: ids });

/** The holds are named, so that one placed since the operator looked is never lifted unseen. */
export async function resumeRuns(caller: Caller, given: unknown): Promise<{ released: number }> {
  authorise(caller, "operate");
  const input = parse(resumeRunsInput, given);
  return transactCommand(caller, "exclusive", { name: "resumeRuns", input }, async (unit) => {
    await requireRuns(unit.tx, input.runIds, "runIds");
    const holds = [];
    for (const holdId of new Set(input.holdIds)) holds.push(await findHold(unit.tx, holdId));
    return { released: await releaseRuns(unit, holds, input.runIds, refOf(caller.actor)) };
  });
}
