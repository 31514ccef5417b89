import { sql } from "drizzle-orm";
import { runs } from "@/db/schema";
import { runOperations } from "@/lib/contract/engine/runs";
import { MAX_IDS } from "@/lib/contract/shared/inputs";
import { acceptRepeats } from "@/lib/domain/engine/run/restore";
import { refOf } from "@/lib/domain/shared/actors";
import { withIds } from "@/lib/services/engine/queries/filters";
import { requireRuns } from "@/lib/services/engine/queries/runs";
import { transact, transactCommand, type UnitOfWork } from "@/lib/services/engine/transaction/transact";
import { authorise } from "@/lib/services/shared/authorise";
import type { Caller } from "@/lib/services/shared/context";
import { ServiceError } from "@/lib/services/shared/errors";
import { parse } from "@/lib/services/shared/parse";

export const awaitsAcceptance = sql`(${runs.status} in ('blocked', 'pausing') and ${runs.blockers} @> '[{"code": "restored"}]')`;

/**
 * Lifts the blocker that a restore from a backup put on these runs: the operator accepts that work since the backup may
 * be repeated. Holds and other blockers stay as they are.
 */
export async function acceptRestore(caller: Caller, given: unknown): Promise<{ accepted: number }> {
  authorise(caller, "operate");
  const input = parse(runOperations.acceptRestore.input, given);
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
