import { sql } from "drizzle-orm";
import type { Database } from "@/db/database";
import { systemActor } from "@/lib/domain/shared/actors";
import { renewReport } from "@/lib/services/assurance/reviews/reports";
import { placeHold } from "@/lib/services/engine/holds/place";
import { releaseHold } from "@/lib/services/engine/holds/release";
import { findHold } from "@/lib/services/engine/queries/holds";
import { killRun } from "@/lib/services/engine/runs/kill";
import { startRun } from "@/lib/services/engine/runs/start";
import { servicesOn } from "@/test/support/database";
import { sized } from "./quick";

export const past = {
  runs: sized(100_000, 300),
  events: sized(1_000_000, 5000),
  holds: sized(20_000, 100),
  largeHold: sized(10_000, 200),
  smallHold: sized(200, 20),
};

/** Inserts copies of one of a table's rows. `changes` gives columns' values in SQL, in which `n` numbers the copy. */
function copying(table: string, count: number, changes: Record<string, string>, where = "true"): string {
  const pairs = Object.entries(changes).map(([column, value]) => `'${column}', ${value}`);
  return `insert into ${table} select copy.*
    from (select ${table} as original from ${table} where ${where} limit 1) first, generate_series(1, ${count}) n,
      jsonb_populate_record(original, jsonb_build_object(${pairs.join(", ")})) copy`;
}

const idOf = (kind: string, number = "n") => `md5('${kind}' || ${number})::uuid`;

/**
 * Fills an empty database by copying the rows of one real run and its hold. Gives two holds with no report yet, in
 * which every run stops at a different moment and one in ten has an unknown effect.
 */
export async function seedPast(db: Database): Promise<{ largeId: string; smallId: string; runId: string }> {
  const caller = { ...servicesOn(db), actor: systemActor };
  const run = (statement: string) => db.orm.execute(sql.raw(statement));
  await run("insert into agents (name, overrides, created_at) values ('past', '{}', now())");
  const { id: runId } = await startRun(caller, { agent: "past" });
  const holdIds: string[] = [];
  for (const reason of ["Copied", "Large", "Small"])
    holdIds.push((await placeHold(caller, { scope: { all: true }, reason })).id);
  await killRun(caller, { runId, reason: "Copied" });
  for (const holdId of holdIds) await releaseHold(caller, { holdId });
  const [copiedId = "", largeId = "", smallId = ""] = holdIds;
  await db.transaction(async (tx) => renewReport(tx, await findHold(tx, copiedId)));

  const copy = (...what: Parameters<typeof copying>) => run(copying(...what));
  const later = (ms: string) => `now() + (${ms}) * interval '1 ms'`;
  const placedAt = "now() - n * interval '1 minute'";
  await copy("runs", past.runs, {
    id: idOf("run"),
    created_at: "now() - n * interval '1 second'",
    status: "case when n % 10 = 0 then 'killed' else 'completed' end",
    labels: "jsonb_build_object('team', 'team-' || n % 20, 'customer', md5(n::text))",
    progress: "jsonb_build_object('note', 'Refunded order ' || n)",
  });
  await copy("pauses", past.runs, {
    ...{ id: idOf("pause"), run_id: idOf("run"), idle: "false", stopped_at: later("n % 30000"), outcome: "'clean'" },
    ...{ released_at: later("60000 + n"), resume_ended_at: later("61000 + n"), resume_outcome: "'succeeded'" },
  });
  await copy("hold_members", past.runs, {
    hold_id: `case when n <= ${past.largeHold} then '${largeId}' when n <= ${past.largeHold + past.smallHold} then '${smallId}'
      else ${idOf("hold", `n % ${past.holds} + 1`)} end`,
    run_id: idOf("run"),
    pause_id: idOf("pause"),
  });
  await copy("holds", past.holds, { id: idOf("hold"), created_at: placedAt, synced: "true" }, `id = '${copiedId}'`);
  await copy("hold_reports", past.holds, { hold_id: idOf("hold"), due_at: "null" });
  await copy("hold_report_agents", past.holds, {
    ...{ hold_id: idOf("hold"), placed_at: placedAt, total_ms: "n" },
    findings: "case when n % 10 = 0 then array['slow_drain'] else '{}' end",
  });
  await run(`insert into events (at, type, run_id, data)
    select (select created_at from holds where id = '${smallId}'),
      case when n % 10 = 0 and n <= ${past.runs} then 'effect.unknown' else 'checkpoint.saved' end,
      ${idOf("run", `(n - 1) % ${past.runs} + 1`)},
      jsonb_build_object('kind', 'effect', 'key', 'pay', 'operationId', ${idOf("effect")}, 'cause', 'Aborted.')
    from generate_series(1, ${past.events}) n`);
  await run(`insert into checkpoints (run_id, number, agent, step, cause, version, size_bytes, gap_ms, created_at)
    select ${idOf("run", `n % ${past.runs} + 1`)}, n / ${past.runs} + 1, 'past', n / ${past.runs}, 'step', 1, 100, n % 5000, ${later("-n")}
    from generate_series(0, ${past.events / 2}) n`);
  await run("vacuum analyze");
  return { largeId, smallId, runId };
}

const EVENTS_A_RUN = 100;
const RUNS_AT_ONCE = 50;

/**
 * Fills an empty database with finished runs whose every event is one that rules read. A run's round is a model's call,
 * a tool's call, and an effect's start and end. One run in a hundred goes round in circles, and its tools fail.
 */
export async function seedOperations(db: Database): Promise<void> {
  const caller = { ...servicesOn(db), actor: systemActor };
  const run = (statement: string) => db.orm.execute(sql.raw(statement));
  await run("insert into agents (name, overrides, created_at) values ('past', '{}', now())");
  await killRun(caller, { runId: (await startRun(caller, { agent: "past" })).id, reason: "Copied" });
  await run(copying("runs", past.events / EVENTS_A_RUN, { id: idOf("run") }));
  await run("delete from events");
  await run(`insert into events (at, type, run_id, data)
    select now() - (${past.events} - n) * interval '50 ms',
      case when part = 2 then 'operation.started' else 'operation.ended' end, ${idOf("run", "run")},
      jsonb_strip_nulls(jsonb_build_object(
        'operationId', ${idOf("operation")}, 'step', round, 'key', 'key ' || n,
        'kind', case when part < 2 then 'call' else 'effect' end, 'label', (array['think', 'look up', 'pay', 'pay'])[part + 1],
        'status', case when part in (1, 3) and is_stuck then 'failed' when part <> 2 then 'succeeded' end,
        'durationMs', case when part <> 2 then 40 end, 'model', case when part = 0 then 'large' end,
        'usage', case when part = 0 then '{"inputTokens": 2000, "outputTokens": 200, "costUsd": 0.01}'::jsonb end,
        'loop', case when part = 2 and is_stuck and round > 0 then jsonb_build_object('names', array['pay'], 'times', round + 1) end))
    from generate_series(0, ${past.events - 1}) n,
      lateral (select n / ${EVENTS_A_RUN * RUNS_AT_ONCE} * ${RUNS_AT_ONCE} + n % ${RUNS_AT_ONCE} + 1 as run,
        n / ${RUNS_AT_ONCE} % 4 as part, n / ${RUNS_AT_ONCE} % ${EVENTS_A_RUN} / 4 as round) place,
      lateral (select run % 100 = 1 as is_stuck) kind
    order by n`);
  await run("vacuum analyze");
}
