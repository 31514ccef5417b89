import { setTimeout } from "node:timers/promises";
import { eq } from "drizzle-orm";
import { drills } from "@/db/schema";
import { type Drill, drillOperations } from "@/lib/contract/assurance/drills";
import { refOf } from "@/lib/domain/shared/actors";
import { beginSync } from "@/lib/services/engine/holds/sync";
import { transactCommand } from "@/lib/services/engine/transaction/transact";
import { authorise } from "@/lib/services/shared/authorise";
import type { Caller } from "@/lib/services/shared/context";
import { parse } from "@/lib/services/shared/parse";
import { saveChange } from "./change";
import { closeDrill } from "./close";
import { finishDrillSync, readEnding } from "./end";
import { findDrill, getDrill } from "./read";

/** How long the command waits for the drill to end. Most runs stop within this time, so the answer is usually final. */
const ANSWER_WITHIN_MS = 2000;

/** Releases the drill's hold. A synthetic run is drained and then killed. Stopping a drill again changes nothing. */
export async function stopDrill(caller: Caller, given: unknown): Promise<Drill> {
  authorise(caller, "operate");
  const input = parse(drillOperations.stopDrill.input, given);
  const how = { cutShort: `${caller.actor.name} stopped it.`, endedBy: refOf(caller.actor) };
  const seen = await findDrill(caller.db.orm, input.drillId);
  await finishDrillSync(caller, seen);
  const endingAsSeen = await readEnding(caller.db.orm, seen, how);
  await transactCommand(caller, "exclusive", { name: "stopDrill", input }, async (unit) => {
    const [drill] = await unit.tx.select().from(drills).where(eq(drills.id, seen.id)).for("update");
    if (drill?.status !== "running" || drill.closing) return;
    const ending = drill.revision === seen.revision ? endingAsSeen : await readEnding(unit.tx, drill, how);
    const change = await closeDrill(unit, drill, ending, how);
    if (change) await saveChange(unit, drill, change);
  });
  let drill = await getDrill(caller, input);
  for (const holdId of drill.holdIds.slice(-1)) await beginSync(caller, holdId);
  const answerAt = performance.now() + ANSWER_WITHIN_MS;
  while (drill.status === "running" && performance.now() < answerAt) {
    await setTimeout(100);
    drill = await getDrill(caller, input);
  }
  return drill;
}
