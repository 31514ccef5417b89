import { z } from "zod";
import { databaseNow, readJson } from "@/db/bulk";
import { fleetSettings } from "@/db/schema";
import { refOf } from "@/lib/domain/access";
import { authorise } from "@/lib/services/authorise";
import type { Caller } from "@/lib/services/context";
import { transactCommand } from "@/lib/services/engine/transact";
import { durationMs } from "@/lib/services/fields";
import { parse } from "@/lib/services/parse";

export const configureFleetInput = z.strictObject({ targetMs: durationMs.min(100) });

/** The target is the budget of every agent that has none of its own. */
export async function configureFleet(caller: Caller, given: unknown): Promise<{ targetMs: number }> {
  authorise(caller, "administer");
  const input = parse(configureFleetInput, given);
  return transactCommand(caller, "shared", { name: "configureFleet", input }, async (unit) => {
    await unit.tx.insert(fleetSettings).values(input).onConflictDoUpdate({ target: fleetSettings.id, set: input });
    unit.record(
      { type: "fleet.settings_changed", data: input },
      { at: await readJson(unit.tx, databaseNow), actor: refOf(caller.actor) },
    );
    return input;
  });
}
