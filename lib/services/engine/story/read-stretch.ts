/** Sums a long loop's later rounds in the database, so that the server need not read them. */
import { sql } from "drizzle-orm";
import { epochMs, jsonRows, readTogether } from "@/db/bulk";
import type { Database } from "@/db/database";
import { events } from "@/db/schema";
import type { FoldTotals } from "@/lib/contract/engine/story";
import { toldEventTypes } from "@/lib/domain/engine/story/entries";
import { EVENTS_IN_FOLD, STEADY_ROUND, type Stretch } from "@/lib/domain/engine/story/story-page";
import { sumOf } from "@/lib/domain/engine/story/totals";
import { iso } from "@/lib/domain/shared/time";
import { toEventView } from "@/lib/services/engine/timeline/read-steps";
import { between, eventRows, inIndexOrder } from "@/lib/services/engine/timeline/seek";

/** Each batch is a transaction of its own, so that on the embedded database a pause waits for one at most. */
const EVENTS_PER_BATCH = 4000;
const MOST_BATCHES = 250;
const MOST_REMEMBERED = 100;

export interface EventRange {
  runId: string;
  from: number;
  to: number;
}

/**
 * The latest stretch that was read of each run. Events never change, so a page that follows a live loop reads only what
 * is new. `from` is part of the key because trimming raises it.
 */
const remembered = new WeakMap<Database, Map<string, { to: number; stretch: Stretch }>>();

/** The events after the latest one in the range that is of round `STEADY_ROUND` or earlier. Undefined if there is none. */
export async function readStretch(db: Database, range: EventRange): Promise<Stretch | undefined> {
  const ofRuns = remembered.get(db) ?? new Map<string, { to: number; stretch: Stretch }>();
  remembered.set(db, ofRuns);
  const key = `${range.runId} ${range.from}`;
  const last = ofRuns.get(key);
  const known = last && last.to <= range.to ? last : undefined;
  const from = known ? known.to + 1 : range.from;

  let stretch: Stretch | undefined;
  for (let batches = 0; batches < MOST_BATCHES && !stretch?.isWhole; batches++) {
    const to = stretch ? stretch.firstEventId - 1 : range.to;
    const { part, isWhole } = await readBatch(db, { ...range, from, to });
    if (part) stretch = joined(part, stretch);
    else if (isWhole) stretch &&= { ...stretch, isWhole };
    else if (known) stretch = joined(known.stretch, stretch);
    if (!part) break;
  }

  if (stretch && (known || !last)) {
    ofRuns.delete(key);
    ofRuns.set(key, { to: range.to, stretch });
    for (const oldest of [...ofRuns.keys()].slice(0, -MOST_REMEMBERED)) ofRuns.delete(oldest);
  }
  return stretch;
}

function joined(earlier: Stretch, later: Stretch | undefined): Stretch {
  if (!later) return earlier;
  return {
    ...earlier,
    totals: sumOf(earlier.totals, later.totals),
    events: [...earlier.events, ...later.events].slice(-EVENTS_IN_FOLD),
    eventCount: earlier.eventCount + later.eventCount,
  };
}

async function readBatch(db: Database, { runId, from, to }: EventRange) {
  const isTold = sql`type in ${toldEventTypes}`;
  const tokens = (field: string) => sql`coalesce((usage ->> ${field}::text)::float8, 0)`;
  const { sums, told, isWhole } = await inIndexOrder(db, (executor) =>
    readTogether(
      executor,
      {
        sums: jsonRows<FoldTotals & { firstEventId: number | null; firstAt: number; eventCount: number }>(sql`
          select min(id) as "firstEventId", ${epochMs(sql`min(at)`)} as "firstAt",
            count(*) filter (where ${isTold}) as "eventCount",
            sum(${tokens("inputTokens")}) as "inputTokens", sum(${tokens("outputTokens")}) as "outputTokens",
            sum((usage ->> 'costUsd')::numeric) as "costUsd",
            count(*) filter (where type = 'operation.ended' and status = 'failed') as errors,
            count(*) filter (
              where usage -> 'costUsd' is null and ${tokens("inputTokens")} + ${tokens("outputTokens")} > 0) as unpriced
          from later`),
        told: eventRows(sql`where id = any((array(select id from later where ${isTold}))[1:${EVENTS_IN_FOLD}::int])`),
        isWhole: sql<boolean>`(select id is not null from steady)`,
      },
      sql`
        with batch as materialized (
          select id, at, type, data -> 'usage' as usage, data ->> 'status' as status, data -> 'loop' ->> 'times' as round
          from ${events} ${between(runId, from, to, undefined, "desc")} limit ${EVENTS_PER_BATCH}),
        steady as materialized (select max(id) as id from batch where round::bigint <= ${STEADY_ROUND}::int),
        later as not materialized (select * from batch where id > coalesce((select id from steady), 0))`,
    ),
  );
  const [sum] = sums;
  if (!sum || sum.firstEventId === null) return { isWhole };
  const { firstEventId, firstAt, eventCount, ...totals } = sum;
  const latest = told.toSorted((a, b) => a.id - b.id).map(toEventView);
  return { part: { firstEventId, firstAt: iso(firstAt), totals, events: latest, eventCount, isWhole }, isWhole };
}
