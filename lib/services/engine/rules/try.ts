/** Tries a rule on the recorded events. It reads them a slice at a time and takes no lock, so no pause waits for it. */
import { type SQL, sql } from "drizzle-orm";
import { databaseNow, epochMs, readTogether } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { events } from "@/db/schema";
import type { Measure } from "@/lib/contract/engine/codes";
import { ruleOperations } from "@/lib/contract/engine/rules";
import { type RecordedOperation, Trial } from "@/lib/domain/engine/rules/trial";
import { iso } from "@/lib/domain/shared/time";
import { authorise } from "@/lib/services/shared/authorise";
import type { Caller } from "@/lib/services/shared/context";
import { parse } from "@/lib/services/shared/parse";
import type { RuleTrial } from "@/sdk/src/protocol";
import { requireFitting } from "./change";
import { isAdmission, isEnd, lastIdBefore, readOperations, readTrialRuns } from "./recorded";

/** Playing a slice keeps the server's one thread busy, and a press of Pause may be next in line. */
const SLICE_EVENTS = 10_000;
const MOST_EVENTS = 2_000_000;
const TRIPS_SHOWN = 100;

/** The events that can change what each measure counts. Leaving out the others only saves time. */
const eventsFor: Record<Measure, SQL> = {
  repeats: sql`data ? 'loop' and (${isAdmission} or ${isEnd})`,
  tokens: sql`data ? 'usage' and ${isEnd}`,
  costUsd: sql`data ? 'usage' and ${isEnd}`,
  effects: isAdmission,
  failures: isEnd,
};

function readSlice(
  executor: Executor,
  measure: Measure,
  afterId: number,
  lastId: number,
): Promise<RecordedOperation[]> {
  const slice = sql`id > ${afterId} and id <= ${Math.min(afterId + SLICE_EVENTS, lastId)}`;
  return readOperations(executor, sql`${slice} and ${eventsFor[measure]}`);
}

async function addRuns(executor: Executor, trial: Trial, slice: RecordedOperation[]): Promise<void> {
  const newIds = new Set(slice.map(([runId]) => runId).filter((runId) => !trial.knows(runId)));
  for (const run of await readTrialRuns(executor, newIds)) trial.add(run);
}

export async function tryRule(caller: Caller, given: unknown): Promise<RuleTrial> {
  authorise(caller, "read");
  const input = parse(ruleOperations.tryRule.input, given);
  requireFitting(input);
  const { orm } = caller.db;
  const { now, lastId } = await readTogether(orm, {
    now: databaseNow,
    lastId: sql<number>`coalesce((select max(id) from ${events}), 0)`,
  });
  const wantedId = await lastIdBefore(orm, now - input.withinMs, lastId);
  const startId = Math.max(wantedId, lastId - MOST_EVENTS);
  const trial = new Trial(input);
  const { measure } = trial.rule;
  let next = readSlice(orm, measure, startId, lastId);
  for (let afterId = startId; afterId < lastId; afterId += SLICE_EVENTS) {
    const slice = await next;
    await caller.traffic.giveWayToPresses();
    await addRuns(orm, trial, slice);
    // The database reads the next slice while this one is played.
    next = readSlice(orm, measure, afterId + SLICE_EVENTS, lastId);
    for (const operation of slice) trial.play(operation);
  }
  await next;

  const read = await readTogether(orm, {
    firstAt: sql<number | null>`(select ${epochMs(sql`at`)} from ${events} where id > ${startId} order by id limit 1)`,
    count: sql<number>`(select count(*) from ${events} where id > ${startId} and id <= ${lastId})`,
  });
  const { trips, problems } = trial.watch;
  return {
    since: iso(read.firstAt ?? now),
    events: read.count,
    tripCount: trips.length,
    runCount: new Set(trips.map(({ runId }) => runId)).size,
    trips: trips
      .slice(-TRIPS_SHOWN)
      .reverse()
      .map(({ runId, agent, createdAt, evidence }) => ({ runId, agent, at: iso(createdAt), evidence })),
    caveats: [
      ...(startId > wantedId ? ["The history is longer than one try reads, so this covers only its latest part."] : []),
      ...problems.values(),
    ],
  };
}
