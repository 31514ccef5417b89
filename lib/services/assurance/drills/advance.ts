import { eq, sql } from "drizzle-orm";
import { databaseNow, readTogether, rowsOf } from "@/db/bulk";
import { drills } from "@/db/schema";
import type { DrillRecord } from "@/lib/domain/assurance/drills/records";
import { hasBegun } from "@/lib/domain/assurance/drills/stages";
import { isItsTurn, type Turn, turnsOf } from "@/lib/domain/assurance/drills/turns";
import type { Services } from "@/lib/services/shared/context";
import { beginDrill, waitForTurn } from "./begin";
import { advanceDryResume } from "./dry-resume";
import { advanceRounds } from "./rounds";

const TEND_EVERY_MS = 1000;

async function advance(services: Services, drill: DrillRecord, turns: Turn[], now: number): Promise<void> {
  if (!hasBegun(drill)) {
    if (!isItsTurn(drill, turns, now)) await waitForTurn(services, drill, now);
    else if (await beginDrill(services, drill)) turns.push({ agent: drill.agent, kind: drill.kind, at: now });
  } else if (drill.kind === "restore") await advanceDryResume(services, drill, now);
  else await advanceRounds(services, drill);
  if (now - drill.tendedAt > TEND_EVERY_MS)
    await services.db.orm.update(drills).set({ tendedAt: sql`clock_timestamp()` }).where(eq(drills.id, drill.id));
}

/**
 * Takes each running drill to its next stage if it is ready, and returns the drills that were running. Any replica may
 * call this at any time.
 */
export async function advanceDrills(services: Services): Promise<DrillRecord[]> {
  const { now, running } = await readTogether(services.db.orm, {
    now: databaseNow,
    running: rowsOf(drills, sql`where status = 'running' order by created_at`),
  });
  const turns = turnsOf(running);
  for (const drill of running) {
    await advance(services, drill, turns, now).catch((error: unknown) =>
      services.log.error({ error, drillId: drill.id }, "a drill could not be moved on"),
    );
  }
  return running;
}
