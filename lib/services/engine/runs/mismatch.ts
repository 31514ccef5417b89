import { payloadNames } from "@/lib/domain/engine/model/payload-names";
import { may } from "@/lib/domain/shared/actors";
import { showPayloads } from "@/lib/services/engine/payloads/show";
import { findRun } from "@/lib/services/engine/queries/runs";
import type { Caller } from "@/lib/services/shared/context";
import { type Blocker, describeBothDetails, type RunSummary } from "@/sdk/src/protocol";

/**
 * A run's blockers, with the details of the two effects of a `journal_mismatch` added to its message. They are payloads,
 * so the stored message, which viewers and alerts get, cannot hold them.
 */
export async function blockersWithDetails(caller: Caller, run: RunSummary): Promise<Blocker[]> {
  const isMismatch = ({ code }: Blocker): boolean => code === "journal_mismatch";
  if (!run.blockers.some(isMismatch) || !may(caller.actor.role, "readPayloads")) return run.blockers;
  const mismatch = (await findRun(caller.db.orm, run.id)).blockers.find(isMismatch)?.mismatch;
  if (!mismatch) return run.blockers;
  const names = [mismatch.journalledId, mismatch.askedId].map(payloadNames.details);
  const shown = await showPayloads(caller, run, names);
  if (shown.size === 0) return run.blockers;
  const [journalled, asked] = names.map((name) => JSON.stringify(shown.get(name)));
  const details = describeBothDetails(journalled, asked);
  return run.blockers.map((each) => (isMismatch(each) ? { ...each, message: `${each.message} ${details}` } : each));
}
