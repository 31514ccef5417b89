import { eq } from "drizzle-orm";
import { z } from "zod";
import { drills } from "@/db/schema";
import { refOf } from "@/lib/domain/access";
import type { Drill } from "@/lib/domain/drills/types";
import { authorise } from "@/lib/services/authorise";
import type { Caller } from "@/lib/services/context";
import { transactCommand } from "@/lib/services/engine/transact";
import { id } from "@/lib/services/fields";
import { beginSync } from "@/lib/services/holds/sync";
import { parse } from "@/lib/services/parse";
import { endDrill, finishDrillSync, readEnding } from "./end";
import { findDrill, getDrill } from "./get";
import { saveChange } from "./move";

export const stopDrillInput = z.strictObject({ drillId: id });

/** It lets go of its hold and kills its synthetic run. Stopping a drill that has ended changes nothing. */
export async function stopDrill(caller: Caller, given: unknown): Promise<Drill> {
  authorise(caller, "operate");
  const input = parse(stopDrillInput, given);
  const how = { cutShort: `${caller.actor.name} stopped it.` };
  const seen = await findDrill(caller.db.orm, input.drillId);
  await finishDrillSync(caller, seen);
  const endingAsSeen = await readEnding(caller.db.orm, seen, how);
  await transactCommand(caller, "exclusive", { name: "stopDrill", input }, async (unit) => {
    const [drill] = await unit.tx.select().from(drills).where(eq(drills.id, seen.id)).for("update");
    if (drill?.status !== "running") return;
    const ending = drill.revision === seen.revision ? endingAsSeen : await readEnding(unit.tx, drill, how);
    await saveChange(unit, drill, await endDrill(unit, drill, ending, { actor: refOf(caller.actor) }));
  });
  const drill = await getDrill(caller, input);
  for (const holdId of drill.holdIds.slice(-1)) await beginSync(caller, holdId);
  return drill;
}
