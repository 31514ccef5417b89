/** The checks behind the findings, apart from doubts. Each selects its cases from `members` and `notable`. */
import { type SQL, sql } from "drizzle-orm";
import { epochMs, jsonRows } from "@/db/bulk";
import { events, pauses, strayWrites, workers } from "@/db/schema";
import type { FindingCode } from "@/lib/contract/assurance/codes";
import { CASES_SHOWN, type CountedSymptom } from "@/lib/domain/assurance/reviews/symptoms";
import { DAMAGE_ADVICE } from "@/lib/domain/engine/run/assignment";
import { isOverdue } from "./members";

/**
 * Every step runs a little code between its operations, so a drain that ends on such code is a finding only if it
 * lasted longer than this.
 */
const UNTRACKED_DRAIN_MS = 1000;

type Columns = { at: string } & Partial<
  Record<"operationId" | "ms" | "limitMs" | "subject" | "workerId" | "cause" | "detail", string>
>;

function check(code: FindingCode, columns: Columns, from: SQL): SQL {
  const { at, operationId, ms, limitMs, subject, workerId, cause, detail } = columns;
  const typed = (expression: string | undefined, type: string) => sql.raw(`(${expression ?? "null"})::${type}`);
  return sql`
    select ${sql.raw(`'${code}'`)} as code, members.run_id, members.agent, members.attached, ${sql.raw(at)} as at,
      ${typed(operationId, "uuid")} as operation_id, ${typed(ms, "bigint")} as ms, ${typed(limitMs, "bigint")} as limit_ms,
      ${typed(subject, "text")} as subject, ${typed(workerId, "uuid")} as worker_id,
      ${typed(cause, "text")} as cause, ${typed(detail, "text")} as detail
    from ${from}`;
}

const pausesWhere = (condition: SQL) => sql`members where own and ${condition}`;

const eventsWhere = (type: string, condition: SQL) =>
  sql`members join notable using (run_id) where type = ${type} and ${condition}`;

const writesWhere = (condition: SQL) =>
  sql`members join ${strayWrites} stray using (run_id) where own and ${condition}`;

/** Time spent waiting for a lost worker has a finding of its own, and does not also count as a slow phase. */
const workerWasNotLost = sql`outcome is distinct from 'worker_lost'`;
const beforeStop = sql`at <= coalesce(stopped_at, 'infinity')`;
const overAt = sql`coalesce(resume_ended_at, finished_at, 'infinity')`;

const blockedBy = (code: string) => eventsWhere("run.blocked", sql`data ->> 'code' = ${code} and at <= ${overAt}`);
const resumesFailedBy = (condition: SQL) =>
  eventsWhere("resume.failed", sql`(data ->> 'pauseId')::uuid in (pause_id, last_pause_id) and ${condition}`);
const isRefusedByCode = sql`(data ->> 'cause' = 'checkpoint_invalid' and strpos(data ->> 'message', ${DAMAGE_ADVICE}) = 0)`;

/** Few runs have a warning, so their events need no index of their own. */
const warningsWhere = (condition: SQL) => sql`members, lateral (
    select at, data from ${events} where was_warned and run_id = members.run_id and type = 'run.warned' offset 0
  ) warned where (data ->> 'pauseId')::uuid in (pause_id, last_pause_id) and ${condition}`;

const asRecorded = { at: "at", cause: "data ->> 'cause'", detail: "data ->> 'message'" };
const ofWrite = { at: "reported_at", operationId: "stray.operation_id", subject: "description", cause: "stray.kind" };
const ofStop = { at: "stopped_at", ms: "total_ms" };
const wholeBudget = "(signal_share + drain_share + checkpoint_share)";

/** A slow phase is dated from the moment at which it passed its share. */
const overShare = (phase: string, from: string) => ({
  at: `${from} + ${phase}_share * interval '1 ms'`,
  ms: `${phase}_ms`,
  limitMs: `${phase}_share`,
});

const checks: SQL[] = [
  check(
    "slow_signal",
    {
      ...overShare("signal", "requested_at"),
      workerId: "worker_id",
      cause: "case when signal_ms - placing_ms <= signal_share then 'slow_server' end",
    },
    // An idle run needs no signal. The time that a large hold takes to reach it matters only if that exceeds the
    // budget.
    pausesWhere(sql`signal_ms > signal_share and ${workerWasNotLost} and (not idle and not attached or ${isOverdue})`),
  ),
  check(
    "slow_drain",
    { ...overShare("drain", "signalled_at"), cause: "drain_waited_on" },
    pausesWhere(sql`drain_ms > drain_share and ${workerWasNotLost} and not attached`),
  ),
  // An attached run has only a drain, which may take the whole budget.
  check(
    "slow_drain",
    { at: `requested_at + ${wholeBudget} * interval '1 ms'`, ms: "total_ms", limitMs: wholeBudget },
    pausesWhere(sql`attached and not idle and ${isOverdue}`),
  ),
  check(
    "slow_checkpoint",
    overShare("checkpoint", "drained_at"),
    pausesWhere(sql`checkpoint_ms > checkpoint_share and ${workerWasNotLost}`),
  ),
  check(
    "coarse_checkpoints",
    { at: "stopped_at", ms: "work_lost_ms", limitMs: "data ->> 'thresholdMs'" },
    eventsWhere(
      "run.coarse",
      sql`own and outcome = 'clean' and ${beforeStop} and (data ->> 'gapMs')::numeric = work_lost_ms`,
    ),
  ),
  check(
    "untracked_work",
    { at: "signalled_at", ms: "drain_ms", cause: "drain_waited_on" },
    pausesWhere(sql`drain_waited_on = 'untracked_code' and drain_ms > least(drain_share, ${UNTRACKED_DRAIN_MS})`),
  ),
  check(
    "untracked_work",
    ofWrite,
    // Only writes since the run's previous pause count. An earlier one may have come from code that has since been
    // fixed.
    writesWhere(sql`stray.kind = 'untracked_request' and not leaked and reported_at <= coalesce(released_at, 'infinity') and not exists (
      select from ${pauses} earlier
      where earlier.run_id = members.run_id and earlier.requested_at > reported_at and earlier.requested_at < members.requested_at
    )`),
  ),
  check("version_drift", asRecorded, blockedBy("version_unsupported")),
  check("version_drift", asRecorded, resumesFailedBy(isRefusedByCode)),
  check("lease_lost", asRecorded, blockedBy("lease_lost")),
  check(
    "resume_failed",
    asRecorded,
    resumesFailedBy(sql`not ${isRefusedByCode} and data ->> 'cause' not in ('lease_lost', 'version_unsupported')`),
  ),
  check("replay_drift", asRecorded, warningsWhere(sql`data ->> 'code' = 'details_changed'`)),
  check(
    "unclean_unwinding",
    asRecorded,
    warningsWhere(sql`own and data ->> 'code' in ('work_while_unwinding', 'slow_unwinding')`),
  ),
  check("killed_instead", ofStop, pausesWhere(sql`outcome = 'killed'`)),
  check("called_off", ofStop, pausesWhere(sql`called_off`)),
];

export const symptoms: SQL<CountedSymptom[]> = jsonRows(sql`
  with cases as materialized (${sql.join(checks, sql` union all `)})
  select code, count(*) as total, count(distinct run_id) as runs, array_agg(distinct agent) as agents,
    ${jsonRows(sql`
      select run_id as "runId", agent, attached, ${epochMs(sql`at`)} as at, operation_id as "operationId", ms,
        limit_ms as "limitMs", coalesce(subject, (select name from ${workers} where id = worker_id)) as subject, cause, detail
      from (
        select * from cases one where one.code = cases.code
        order by ms - coalesce(limit_ms, 0) desc nulls last, at, run_id limit ${CASES_SHOWN}
      ) worst`)} as cases
  from cases group by code`);
