import { sql } from "drizzle-orm";
import { z } from "zod";
import { runs } from "@/db/schema";
import { refOf } from "@/lib/domain/access";
import { acceptRepeats } from "@/lib/domain/run/restore";
import { authorise } from "@/lib/services/authorise";
import type { Caller } from "@/lib/services/context";
import { transact, transactCommand, type UnitOfWork } from "@/lib/services/engine/transact";
import { ServiceError } from "@/lib/services/errors";
import { ids, MAX_IDS, optionalReason } from "@/lib/services/fields";
import { parse } from "@/lib/services/parse";
import { withIds } from "@/lib/services/runs/filters";
import { requireRuns } from "@/lib/services/runs/find";

export const awaitsAcceptance = sql`(${runs.status} in ('blocked', 'pausing') and ${runs.blockers} @> '[{"code": "restored"}]')`;

export const acceptRestoreInput = z.strictObject({
  runIds: ids.optional(),
  all: z.literal(true).optional(),
  reason: optionalReason,
});

/** Holds and other blockers stay as they are. */
export async function acceptRestore(caller: Caller, given: unknown): Promise<{ accepted: number }> {
  authorise(caller, "operate");
  const input = parse(acceptRestoreInput, given);
  const { runIds, all } = input;
  if (!runIds === !all) throw new ServiceError("invalid_input", "body: must have exactly one of runIds and all");

  async function acceptChunk(unit: UnitOfWork): Promise<number> {
    if (runIds) await requireRuns(unit.tx, runIds, "runIds");
    const where = runIds ? sql`${awaitsAcceptance} and ${withIds(runIds)}` : awaitsAcceptance;
    const drafts = await unit.lockRuns(where, { limit: MAX_IDS });
    for (const draft of drafts) acceptRepeats(draft, refOf(caller.actor));
    return drafts.length;
  }

  let last = await transactCommand(caller, "shared", { name: "acceptRestore", input }, acceptChunk);
  let accepted = last;
  while (all && last > 0) {
    last = await transact(caller, "shared", acceptChunk);
    accepted += last;
  }
  return { accepted };
}
