import { z } from "zod";
import { refOf } from "@/lib/domain/access";
import { effectsInFlight } from "@/lib/domain/run/journal";
import { abortEffects as abort } from "@/lib/domain/run/ownership";
import { authorise } from "@/lib/services/authorise";
import type { Caller } from "@/lib/services/context";
import { transactCommand } from "@/lib/services/engine/transact";
import { ids } from "@/lib/services/fields";
import { parse } from "@/lib/services/parse";
import { withIds } from "./filters";
import { requireRuns } from "./find";

export const abortEffectsInput = z.strictObject({ runIds: ids });

/** Gives up on the drain of those runs that are pausing. Counts the effects aborted: each becomes unknown. */
export async function abortEffects(caller: Caller, given: unknown): Promise<{ aborted: number }> {
  authorise(caller, "operate");
  const input = parse(abortEffectsInput, given);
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
