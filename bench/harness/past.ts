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
  events: sized(1_000_000, 3000),
  holds: sized(20_000, 100),
  largeHold: sized(10_000, 200),
  smallHold: sized(200, 20),
};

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

  const idOf = (kind: string, number = "n") => `md5('${kind}' || ${number})::uuid`;
  const copy = (table: string, count: number, changes: Record<string, string>, where = "true") => {
    const pairs = Object.entries(changes).map(([column, value]) => `'${column}', ${value}`);
    return run(`insert into ${table} select copy.*
      from (select ${table} as original from ${table} where ${where} limit 1) first, generate_series(1, ${count}) n,
        jsonb_populate_record(original, jsonb_build_object(${pairs.join(", ")})) copy`);
  };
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
