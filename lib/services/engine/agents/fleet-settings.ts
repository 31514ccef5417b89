import { databaseNow, readJson } from "@/db/bulk";
import { fleetSettings } from "@/db/schema";
import { fleetOperations } from "@/lib/contract/engine/fleet";
import { DEFAULT_TARGET_MS } from "@/lib/domain/engine/model/budget";
import { refOf } from "@/lib/domain/shared/actors";
import { readWorld } from "@/lib/services/engine/queries/world";
import { transactCommand } from "@/lib/services/engine/transaction/transact";
import { authorise } from "@/lib/services/shared/authorise";
import type { Caller } from "@/lib/services/shared/context";
import { parse } from "@/lib/services/shared/parse";
import { requireUnchanged } from "@/lib/services/shared/unchanged";

export async function getFleet(caller: Caller): Promise<{ targetMs: number }> {
  authorise(caller, "read");
  const { targetMs } = await readWorld(caller.db.orm);
  return { targetMs };
}

/** The target is the budget of every agent that has none of its own. */
export async function configureFleet(caller: Caller, given: unknown): Promise<{ targetMs: number }> {
  authorise(caller, "administer");
  const input = parse(fleetOperations.configureFleet.input, given);
  const settings = { targetMs: input.targetMs };
  return transactCommand(caller, "shared", { name: "configureFleet", input }, async (unit) => {
    // There is no row until the target is first set, and two editors need one to take turns on.
    await unit.tx.insert(fleetSettings).values({ targetMs: DEFAULT_TARGET_MS }).onConflictDoNothing();
    const [stored] = await unit.tx.select().from(fleetSettings).for("update");
    requireUnchanged(input.expected, { ...stored }, settings);
    await unit.tx.update(fleetSettings).set(settings);
    unit.record(
      { type: "fleet.settings_changed", data: settings },
      { at: await readJson(unit.tx, databaseNow), actor: refOf(caller.actor) },
    );
    return settings;
  });
}
