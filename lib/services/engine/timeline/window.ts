import { sql } from "drizzle-orm";
import type { z } from "zod";
import { readJson, readTogether, timestampOf } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { type Activity, type TimelineWindow, timelineOperations } from "@/lib/contract/engine/timeline";
import { findRun } from "@/lib/services/engine/queries/runs";
import { recordVouchOf } from "@/lib/services/engine/transaction/record-vouches";
import { authorise } from "@/lib/services/shared/authorise";
import type { Caller } from "@/lib/services/shared/context";
import { parse } from "@/lib/services/shared/parse";
import { readSteps } from "./read-steps";
import { areTooMany, firstFrom, inIndexOrder, lastUpTo, PAST_LAST_EVENT, placeOfTime } from "./seek";
import { readSummary } from "./summary";

/** Many events can share one moment. So a window this short is never summarised, as no closer one would help. */
const SHORTEST_SUMMARY_MS = 50;

/** Whether the events after one are few, and change nothing in the steps before it. */
function canUpdate(executor: Executor, runId: string, after: number): Promise<boolean> {
  const revisesEarlierStep = sql`type in ('effect.unknown', 'effect.resolved', 'write.strayed')`;
  return readJson(
    executor,
    sql<boolean>`case when ${areTooMany(runId, after + 1, PAST_LAST_EVENT)} then false
      else ${firstFrom(runId, after + 1, revisesEarlierStep)} is null end`,
  );
}

export async function getTimelineWindow(caller: Caller, input: unknown): Promise<TimelineWindow> {
  authorise(caller, "read");
  const asked = parse(timelineOperations.getTimelineWindow.input, input);
  await recordVouchOf(caller, asked.runId);
  return inIndexOrder(caller.db, (executor) => readWindow(executor, asked));
}

async function readWindow(
  executor: Executor,
  { runId, from, to, after }: z.output<typeof timelineOperations.getTimelineWindow.input>,
): Promise<TimelineWindow> {
  // The id is read before all else, so that an event which is recorded meanwhile comes with the next update.
  const lastEventId = (await readJson(executor, lastUpTo(runId, PAST_LAST_EVENT))) ?? 0;
  if (after === lastEventId && after > 0) return { lastEventId, isUpdate: true, activities: [], summary: null };
  const run = await findRun(executor, runId);

  const { fromId, toId } = await readTogether(executor, {
    fromId: from === undefined ? sql<number>`0` : placeOfTime(runId, timestampOf(from)),
    toId:
      to === undefined
        ? sql<number>`${lastEventId}::bigint`
        : sql<number>`${placeOfTime(runId, timestampOf(to + 1))} - 1`,
  });
  const isMoment = from !== undefined && to !== undefined && to - from < SHORTEST_SUMMARY_MS;
  if (!isMoment && (await readJson(executor, areTooMany(runId, fromId, toId)))) {
    const summary = await readSummary(executor, run, { from, to, fromId, toId });
    return { lastEventId, isUpdate: false, activities: [], summary };
  }

  const isUpdate = after !== undefined && after < lastEventId && (await canUpdate(executor, runId, after));
  const steps = await (isUpdate
    ? readSteps(executor, run, after, lastEventId)
    : readSteps(executor, run, fromId - 1, toId));
  // An update includes what ended before the window, because the page may still have it as going on.
  const overlaps = ({ start, end }: Activity) =>
    start <= (to ?? start) && (isUpdate || end === null || end >= (from ?? end));
  return { lastEventId, isUpdate, activities: steps.activities.filter(overlaps), summary: null };
}
