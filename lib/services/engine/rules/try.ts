/** Tries a rule on the recorded events. It reads them a slice at a time and takes no lock, so no pause waits for it. */
import { type SQL, sql } from "drizzle-orm";
import { databaseNow, epochMs, jsonRows, readJson, readTogether, timestampOf, uuidArray } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { events, runs } from "@/db/schema";
import type { Measure } from "@/lib/contract/engine/codes";
import { ruleOperations } from "@/lib/contract/engine/rules";
import { Trial, type TrialRun } from "@/lib/domain/engine/rules/trial";
import { iso } from "@/lib/domain/shared/time";
import { authorise } from "@/lib/services/shared/authorise";
import type { Caller } from "@/lib/services/shared/context";
import { parse } from "@/lib/services/shared/parse";
import type { Loop, RuleTrial, TokenUsage } from "@/sdk/src/protocol";
import { requireFitting } from "./change";

/** Playing a slice keeps the server's one thread busy, and a press of Pause may be next in line. */
const SLICE_EVENTS = 10_000;
const MOST_EVENTS = 2_000_000;
const TRIPS_SHOWN = 100;

const isAdmission = sql`(type = 'operation.started' and data ->> 'kind' = 'effect' and not data ? 'again')`;
const isEnd = sql`(type = 'operation.ended' and data ->> 'kind' in ('call', 'effect')
  and data ->> 'status' <> 'dropped' and not data ? 'duplicate')`;

/** The events that can change what each measure counts. Leaving out the others only saves time. */
const eventsFor: Record<Measure, SQL> = {
  repeats: sql`data ? 'loop' and (${isAdmission} or ${isEnd})`,
  tokens: sql`data ? 'usage' and ${isEnd}`,
  costUsd: sql`data ? 'usage' and ${isEnd}`,
  effects: isAdmission,
  failures: isEnd,
};

type Played = [
  runId: string,
  at: number,
  kind: "call" | "effect",
  name: string,
  status: string | null,
  usage: TokenUsage | null,
  model: string | null,
  loop: Loop | null,
];

function readSlice(executor: Executor, measure: Measure, afterId: number, lastId: number): Promise<Played[]> {
  const row = sql`json_build_array(run_id, ${epochMs(sql`at`)}, data -> 'kind', coalesce(data ->> 'label', data ->> 'key'),
    data -> 'status', data -> 'usage', data -> 'model', data -> 'loop')`;
  const slice = sql`id > ${afterId} and id <= ${Math.min(afterId + SLICE_EVENTS, lastId)}`;
  return readJson(
    executor,
    sql<Played[]>`(select coalesce(json_agg(${row}), '[]') from (
      select * from ${events} where ${slice} and ${eventsFor[measure]} order by id) slice)`,
  );
}

async function addRuns(executor: Executor, trial: Trial, slice: Played[]): Promise<void> {
  const newIds = new Set(slice.map(([runId]) => runId).filter((runId) => !trial.knows(runId)));
  if (newIds.size === 0) return;
  const found = jsonRows<TrialRun>(sql`
    select id, agent, labels, ancestor_ids as "ancestorIds", ancestor_agents as "ancestorAgents", has_children as "hasChildren"
    from ${runs} where id = any(array(select unnest(ancestor_ids || id) from ${runs} where id = any(${uuidArray(newIds)})))`);
  for (const run of await readJson(executor, found)) trial.add(run);
}

/** Events have no index on their time, but their ids rise with it, so this halves the range of ids. */
async function lastIdBefore(executor: Executor, since: number, lastId: number): Promise<number> {
  let [before, after] = [0, lastId + 1];
  while (after - before > 1) {
    const middle = Math.floor((before + after) / 2);
    const isEarlier = sql<
      boolean | null
    >`(select at < ${timestampOf(since)} from ${events} where id >= ${middle} order by id limit 1)`;
    if (await readJson(executor, isEarlier)) before = middle;
    else after = middle;
  }
  return before;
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
    for (const [runId, at, kind, name, status, usage, model, loop] of slice) {
      const end = { kind, name, hasFailed: status === "failed", usage: usage ?? undefined, model: model ?? undefined };
      if (status === null) trial.admitted(runId, at, name, loop ?? undefined);
      else trial.ended(runId, at, end, loop ?? undefined);
    }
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
