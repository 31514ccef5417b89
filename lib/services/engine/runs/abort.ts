import { runOperations } from "@/lib/contract/engine/runs";
import { effectsInFlight } from "@/lib/domain/engine/run/journal";
import { abortEffects as abort } from "@/lib/domain/engine/run/ownership";
import { refOf } from "@/lib/domain/shared/actors";
import { withIds } from "@/lib/services/engine/queries/filters";
import { requireRuns } from "@/lib/services/engine/queries/runs";
import { transactCommand } from "@/lib/services/engine/transaction/transact";
import { authorise } from "@/lib/services/shared/authorise";
import type { Caller } from "@/lib/services/shared/context";
import { parse } from "@/lib/services/shared/parse";

/**
 * Stops waiting for the effects in flight of those runs that are pausing. Each such effect becomes unknown, and the
 * answer counts them.
 */
export async function abortEffects(caller: Caller, given: unknown): Promise<{ aborted: number }> {
  authorise(caller, "operate");
  const input = parse(runOperations.abortEffects.input, given);
  return transactCommand(caller, "shared", { name: "abortEffects", input }, async (unit) => {
    await requireRuns(unit.tx, input.runIds, "runIds");
    let aborted = 0;
    for (const draft of await unit.lockRuns(withIds(input.runIds))) {
      const inFlight = draft.openPause ? effectsInFlight(draft).length : 0;
      if (inFlight > 0) abort(draft, refOf(caller.actor));
      aborted += inFlight;
    }
    return { aborted };
  });
}
