import { desc, eq, type SQL, sql } from "drizzle-orm";
import { jsonRows, readTogether, rowsOf, uuidArray } from "@/db/bulk";
import type { Database } from "@/db/database";
import { isUnavailable } from "@/db/errors";
import { drills, holdMembers, holds, operations, pauses, payloads, reviewChecks, workers } from "@/db/schema";
import type { HoldReport } from "@/lib/contract/assurance/report";
import type { CheckedFinding, FixCheck } from "@/lib/contract/assurance/reviews";
import type { DrillRecord } from "@/lib/domain/assurance/drills/records";
import { findingsOfPause } from "@/lib/domain/assurance/reviews/findings";
import { concludeFixCheck, judgeFindings, type PausedRun } from "@/lib/domain/assurance/reviews/fix-check";
import { payloadNames } from "@/lib/domain/engine/model/payload-names";
import { iso } from "@/lib/domain/shared/time";
import { readReport } from "./reports";

const CHECKS_SHOWN = 50;

function pausedRuns(agent: string, members: SQL): SQL<PausedRun[]> {
  return jsonRows(sql`
    select run_id as "runId", attached, step, budget, coalesce(resume_outcome = 'succeeded', false) as resumed,
      (select encode(sha256, 'hex') from ${payloads} where run_id = pause.run_id and name = ${payloadNames.input}) as "inputHash",
      ${jsonRows(sql`
        select id as "operationId", coalesce(label, key) as name, duration_ms as "durationMs",
          coalesce(ended_at >= pause.requested_at, true) as drained
        from ${operations} where (run_id, step) = (pause.run_id, pause.step) and kind = 'effect'
          and started_at <= coalesce(pause.stopped_at, 'infinity')
          -- An attached run has only one step, which holds every effect of its life.
          and not (pause.attached and coalesce(ended_at < pause.requested_at, false))
        order by ended_at`)} as effects,
      array(
        select concat(offered.version, '/', coalesce(build, id::text))
        from ${workers}, jsonb_to_recordset(agents) as offered (name text, version int)
        where id in (pause.worker_id, pause.resume_worker_id) and offered.name = pause.agent) as code
    from ${pauses} pause
    where agent = ${agent} and id = any(array(select pause_id from ${holdMembers} where ${members}))`);
}

async function judge(db: Database, { hold, findings }: HoldReport, drill: DrillRecord): Promise<CheckedFinding[]> {
  const holdIds = drill.rounds.map(({ holdId }) => holdId);
  const runIds = findings.flatMap(({ evidence }) => evidence.map(({ runId }) => runId));
  const { ownHolds, ...paused } = await readTogether(db.orm, {
    ownHolds: rowsOf(holds, sql`where id = any(${uuidArray(holdIds)})`),
    before: pausedRuns(drill.agent, sql`hold_id = ${hold.id} and run_id = any(${uuidArray(runIds)})`),
    drilled: pausedRuns(drill.agent, sql`hold_id = any(${uuidArray(holdIds)})`),
  });
  const recurred = [];
  for (const own of ownHolds) recurred.push(...(await readReport(db, own)).findings);
  return judgeFindings(findings, { drill, ...paused, recurred });
}

/**
 * A review must stay readable while the database takes no writes. If this write fails, a later read judges the drill
 * again.
 */
async function storeJudgement(db: Database, drillId: string, findings: CheckedFinding[]): Promise<void> {
  try {
    await db.orm.update(reviewChecks).set({ findings }).where(eq(reviewChecks.drillId, drillId));
  } catch (error) {
    if (!isUnavailable(error)) throw error;
  }
}

/**
 * The first read after a drill has ended judges the drill and stores the judgement, because retention will remove the
 * runs that it rests on. A finding that appears later is judged by the first read after that.
 */
export async function readFixChecks(db: Database, report: HoldReport): Promise<FixCheck[]> {
  const found = await db.orm
    .select({ drill: drills, kept: reviewChecks.findings })
    .from(reviewChecks)
    .innerJoin(drills, eq(drills.id, reviewChecks.drillId))
    .where(eq(reviewChecks.holdId, report.hold.id))
    .orderBy(desc(drills.createdAt))
    .limit(CHECKS_SHOWN);
  const checks: FixCheck[] = [];
  for (const { drill, kept } of found) {
    const { id: drillId, agent, kind, status: drillStatus, startedBy, createdAt } = drill;
    const findings = kept ?? [];
    const unjudged = findingsOfPause(report.findings).filter(
      ({ code, agents }) => agents.includes(agent) && !findings.some((judged) => judged.code === code),
    );
    if (drillStatus !== "running" && unjudged.length > 0) {
      findings.push(...(await judge(db, { ...report, findings: unjudged }, drill)));
      await storeJudgement(db, drillId, findings);
    }
    const result = concludeFixCheck(drill, findings);
    checks.push({ drillId, agent, kind, ...result, drillStatus, findings, startedBy, startedAt: iso(createdAt) });
  }
  return checks;
}
