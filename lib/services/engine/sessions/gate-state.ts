import { sql } from "drizzle-orm";
import { readTogether, rowsOf } from "@/db/bulk";
import { holds, runs } from "@/db/schema";
import type { RunRecord } from "@/lib/domain/engine/model/records";
import { holdsCovering } from "@/lib/domain/engine/model/scope";
import { heldWords, killedWords } from "@/lib/domain/engine/model/session-words";
import type { Caller } from "@/lib/services/shared/context";
import { isSessionOf, noSuchSession } from "./lock";
import { standingTrips, tripWords } from "./trip-words";

export const ENDED_WORDS = "This run has ended. Open a new one with POST /sessions.";

/** `reason` says why the run's gate is shut, and is null while it is open. It takes no lock, so it admits nothing. */
export async function readGate(caller: Caller, sessionId: string): Promise<{ run: RunRecord; reason: string | null }> {
  const found = await readTogether(caller.db.orm, {
    runs: rowsOf(runs, sql`where id = ${sessionId}`),
    trips: standingTrips,
    holds: rowsOf(holds, sql`where released_at is null`),
  });
  const [run] = found.runs;
  if (!run || !isSessionOf(caller, run)) throw noSuchSession(sessionId);
  if (run.finishedAt !== null) return { run, reason: run.status === "killed" ? killedWords(run) : ENDED_WORDS };
  const ofTrip = tripWords(found.trips, run);
  if (ofTrip) return { run, reason: ofTrip };
  if (holdsCovering(found.holds, run).length > 0) return { run, reason: heldWords.pause };
  return { run, reason: run.blockers.length > 0 ? heldWords.restore : null };
}
