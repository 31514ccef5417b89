import { inArray, sql } from "drizzle-orm";
import { databaseNow, readJson, readTogether, rowsOf } from "@/db/bulk";
import { isUnavailable } from "@/db/errors";
import { nudges, runs } from "@/db/schema";
import { Presence } from "@/lib/domain/engine/model/presence";
import { enforceDeadlines } from "@/lib/domain/engine/run/deadlines";
import { wakeWaits } from "@/lib/domain/engine/run/items/waits";
import { endIfSilent } from "@/lib/domain/engine/run/session/end";
import { withIds } from "@/lib/services/engine/queries/filters";
import { downtimeSince } from "@/lib/services/engine/queries/outages";
import { loadChildren, loadInboxes } from "@/lib/services/engine/transaction/load-awaited";
import { transact } from "@/lib/services/engine/transaction/transact";
import type { Services } from "@/lib/services/shared/context";
import type { Job } from "@/lib/services/shared/job";

const CHUNK = 500;

/**
 * Looks again at runs that nothing else would touch: those with a deadline that has passed, and those for which a
 * descendant's change has left a row in `nudges`.
 */
async function settleDueRuns(services: Services, presence: Presence): Promise<void> {
  const due = await readTogether(services.db.orm, {
    now: databaseNow,
    runIds: sql<string[]>`array(select id from ${runs} where review_at <= now() order by review_at limit ${CHUNK})`,
    nudges: rowsOf(nudges, sql`order by id limit ${CHUNK}`),
  });
  presence.backSince(due.now);
  const runIds = [...due.runIds, ...due.nudges.map(({ runId }) => runId)];
  if (runIds.length === 0) return;

  await transact(services, "none", async (unit) => {
    const drafts = await unit.lockRuns(withIds(runIds));
    await unit.tx.delete(nudges).where(
      inArray(
        nudges.id,
        due.nudges.map(({ id }) => id),
      ),
    );
    const waits = drafts.map((draft) => ({ draft, waiting: draft.operationsThatAre("waiting") }));
    await loadInboxes(
      unit.tx,
      waits.map(({ draft, waiting }) => ({ draft, count: Number(waiting.some(({ kind }) => kind === "receive")) })),
    );
    await loadChildren(
      unit.tx,
      waits.map(({ draft, waiting }) => ({ draft, childIds: waiting.flatMap(({ childId }) => childId ?? []) })),
    );
    const lateResumeStarts = drafts.flatMap(({ run: { resumeDeadline }, now, settings }) =>
      resumeDeadline !== null && resumeDeadline <= now ? resumeDeadline - settings.resumeTimeoutMs : [],
    );
    const downtime =
      lateResumeStarts.length > 0 ? await readJson(unit.tx, downtimeSince(Math.min(...lateResumeStarts))) : undefined;
    for (const draft of drafts) {
      enforceDeadlines(draft, presence.backSince(draft.now), downtime);
      wakeWaits(draft);
      endIfSilent(draft);
    }
  });
  if (runIds.length >= CHUNK) services.wake(["runs"]);
}

/** There are several passes a second, so a longer gap is an outage. */
const OUTAGE_MS = 2000;

export function settleDueRunsJob(everyMs: number): Job {
  const presence = new Presence(OUTAGE_MS);
  return {
    name: "settle due runs",
    everyMs,
    wakeOn: "runs",
    async run(services) {
      try {
        await settleDueRuns(services, presence);
      } catch (error) {
        if (isUnavailable(error)) presence.interrupt();
        throw error;
      }
    },
  };
}
