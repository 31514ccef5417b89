/** Tries a rule on the recorded events. It reads them a slice at a time and takes no lock, so no pause waits for it. */
import { type SQL, sql } from "drizzle-orm";
import { databaseNow, epochMs, readJson, readTogether } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { events, operations } from "@/db/schema";
import type { Measure } from "@/lib/contract/engine/codes";
import { ruleOperations } from "@/lib/contract/engine/rules";
import { type RecordedOperation, Trial } from "@/lib/domain/engine/rules/trial";
import { warnOfUnseen } from "@/lib/domain/engine/rules/warnings";
import { iso } from "@/lib/domain/shared/time";
import { authorise } from "@/lib/services/shared/authorise";
import type { Caller } from "@/lib/services/shared/context";
import { parse } from "@/lib/services/shared/parse";
import type { RuleTrial } from "@/sdk/src/protocol";
import { requireFitting } from "./change";
import { isAdmission, isCounted, isEnd, lastIdBefore, readTrialRuns, recordedOperations } from "./recorded";
import { readSeenNames } from "./seen-names";

/** Playing a slice keeps the server's one thread busy, and a press of Pause may be next in line. */
const SLICE_EVENTS = 10_000;
const MOST_EVENTS = 2_000_000;
const TRIPS_SHOWN = 100;

/** The events that can change what each measure counts. Leaving out the others only saves time. */
const eventsFor: Record<Measure, SQL> = {
  repeats: sql`data ? 'loop' and ${isCounted}`,
  tokens: sql`data ? 'usage' and ${isEnd}`,
  costUsd: sql`data ? 'usage' and ${isEnd}`,
  effects: isAdmission,
  failures: isEnd,
};

const olderHistoryWords: Partial<Record<Measure, string>> = {
  repeats: "Part of this history was recorded by version 0.1.0, which did not look for loops. None is seen there.",
  effects: "Part of this history was recorded by version 0.1.0. There, each attempt at an effect counts as one effect.",
};

/** Ids cannot be counted by subtraction: retention leaves gaps, and a restore skips hundreds of millions. */
async function startOfLatest(executor: Executor, wantedId: number, lastId: number): Promise<number> {
  if (lastId - wantedId <= MOST_EVENTS) return wantedId;
  const firstLeftOut = sql`select id from ${events} where id > ${wantedId} and id <= ${lastId}
    order by id desc offset ${MOST_EVENTS} limit 1`;
  return readJson(executor, sql<number>`coalesce((${firstLeftOut}), ${wantedId})`);
}

/** `nextId` is that of the first event after the slice, or null if none is left. */
function readSlice(executor: Executor, measure: Measure, fromId: number, lastId: number) {
  const endId = Math.min(fromId + SLICE_EVENTS - 1, lastId);
  return readTogether(executor, {
    played: recordedOperations(sql`id >= ${fromId} and id <= ${endId} and ${eventsFor[measure]}`),
    nextId: sql<number | null>`(select min(id) from ${events} where id > ${endId} and id <= ${lastId})`,
  });
}

/** Version 0.1.0 marked no effect as counted, and its events come first. So the first admission tells. */
function beginsInOlderVersion(startId: number): SQL<boolean> {
  return sql`coalesce((select not counted from ${operations} where id = (
    select (data ->> 'operationId')::uuid
    from (select * from ${events} where id > ${startId} order by id limit ${SLICE_EVENTS}) earliest
    where ${isAdmission} order by id limit 1)), false)`;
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
  const startId = await startOfLatest(orm, wantedId, lastId);
  const trial = new Trial(input);
  const { measure } = trial.rule;
  let next: ReturnType<typeof readSlice> | undefined = readSlice(orm, measure, startId + 1, lastId);
  while (next) {
    const { played, nextId }: Awaited<ReturnType<typeof readSlice>> = await next;
    await caller.traffic.giveWayToPresses();
    await addRuns(orm, trial, played);
    // The database reads the next slice while this one is played.
    next = nextId === null ? undefined : readSlice(orm, measure, nextId, lastId);
    for (const operation of played) trial.play(operation);
  }

  const read = await readTogether(orm, {
    firstAt: sql<number | null>`(select ${epochMs(sql`at`)} from ${events} where id > ${startId} order by id limit 1)`,
    count: sql<number>`(select count(*) from ${events} where id > ${startId} and id <= ${lastId})`,
    hasOlder: beginsInOlderVersion(startId),
  });
  const ofOlder = read.hasOlder ? olderHistoryWords[measure] : undefined;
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
      ...warnOfUnseen(input, await readSeenNames(orm, [input])),
      ...(startId > wantedId ? ["The history is longer than one try reads, so this covers only its latest part."] : []),
      ...(ofOlder ? [ofOlder] : []),
      ...problems.values(),
    ],
  };
}
