import { and, desc, eq, isNotNull, lt, sql } from "drizzle-orm";
import { databaseNow, readJson, readTogether } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { holdReportAgents } from "@/db/schema";
import { budgetOf } from "@/lib/domain/budget";
import type { HoldRecord } from "@/lib/domain/records";
import { diagnose, outcomeOf } from "@/lib/domain/review/findings";
import { type Move, replayOf } from "@/lib/domain/review/replay";
import type { Comparison, Figures, FindingCode, HoldReport } from "@/lib/domain/review/report";
import { compare, slowestOf } from "@/lib/domain/review/slowest";
import { iso } from "@/lib/domain/views/time";
import { worldQueries } from "@/lib/services/engine/world";
import { type LaneRef, laneRefs, readLanes } from "./lanes";
import { membersOf, timestampOf } from "./members";
import { type CountedSymptom, symptoms } from "./symptoms";
import { type AgentTotals, agentTotals, movesSince, type Totals, totals } from "./totals";

const AGENTS_COMPARED = 5;
const HOLDS_COMPARED = 30;

export function headerOf(hold: HoldRecord): HoldReport["hold"] {
  const { id, scope, reason, source, placedBy, createdAt, releasedAt, releasedBy } = hold;
  return { id, scope, reason, source, placedBy, createdAt: iso(createdAt), releasedAt: iso(releasedAt), releasedBy };
}

interface Facts {
  totals: Totals;
  agents: AgentTotals[];
  symptoms: CountedSymptom[];
  moves: Move[];
  lanes: LaneRef[];
}

/** One statement and one pass over the hold's runs, however many they are. */
function readFacts(executor: Executor, hold: HoldRecord, now: number): Promise<Facts> {
  const cited = sql`
    select (one ->> 'runId')::uuid
    from diagnosis, json_array_elements(symptoms) symptom, json_array_elements(symptom -> 'cases') one`;
  return readJson<Facts>(
    executor,
    sql`(
      with ${membersOf(hold, now)}, diagnosis as materialized (select ${symptoms} as symptoms)
      select json_build_object(
        'totals', ${totals},
        'agents', ${agentTotals},
        'symptoms', (select symptoms from diagnosis),
        'moves', ${movesSince(timestampOf(hold.createdAt))},
        'lanes', ${laneRefs(cited)}
      ))`,
  );
}

function figuresOf(hold: HoldRecord, { totals, symptoms }: Facts, targetMs: number): Figures {
  const isSpreading = !hold.synced && hold.releasedAt === null;
  const endOf = (at: number | null) => (at === null || isSpreading ? null : Math.max(at, hold.createdAt));
  const casesOf = (wanted: FindingCode) => symptoms.find(({ code }) => code === wanted)?.total ?? 0;
  const stoppedAt = endOf(totals.stoppedAt);
  return {
    budget: totals.budget ?? budgetOf(targetMs),
    signalledAt: iso(endOf(totals.signalledAt)),
    drainedAt: iso(endOf(totals.drainedAt)),
    stoppedAt: iso(stoppedAt),
    totalMs: stoppedAt === null ? null : stoppedAt - hold.createdAt,
    heldMs: hold.releasedAt === null ? null : hold.releasedAt - hold.createdAt,
    runs: totals.runs,
    workLostMs: totals.workLostMs,
    abortedCalls: totals.abortedCalls,
    effects: { drained: totals.drainedEffects, unknown: casesOf("unknown_effect"), leaked: casesOf("leaked_effect") },
    resume: totals.resume,
  };
}

async function readComparison(executor: Executor, hold: HoldRecord, agent: AgentTotals): Promise<Comparison> {
  const table = holdReportAgents;
  const earlier = await executor
    .select()
    .from(table)
    .where(and(eq(table.agent, agent.name), isNotNull(table.totalMs), lt(table.placedAt, hold.createdAt)))
    .orderBy(desc(table.placedAt))
    .limit(HOLDS_COMPARED);
  const holds = earlier.flatMap(({ holdId, placedAt, totalMs, overdue }) =>
    totalMs === null ? [] : { holdId, at: iso(placedAt), totalMs, overdue },
  );
  return compare(agent.name, agent.totalMs, holds.reverse());
}

/** Draws a hold's report from the records as they are now. */
export async function drawReport(tx: Executor, hold: HoldRecord): Promise<HoldReport> {
  // Compiling a statement with this many parts takes far longer than running it.
  await tx.execute(sql`set local jit = off`);
  const { now, targetMs } = await readTogether(tx, { now: databaseNow, targetMs: worldQueries().targetMs });
  const facts = await readFacts(tx, hold, now);
  const lanes = await readLanes(tx, facts.lanes, now);
  const figures = figuresOf(hold, facts, targetMs);
  const findings = diagnose(facts.symptoms, lanes);
  const comparisons: Comparison[] = [];
  for (const agent of facts.agents.filter(({ wasWorking }) => wasWorking).slice(0, AGENTS_COMPARED))
    comparisons.push(await readComparison(tx, hold, agent));
  const slowest = facts.lanes[0]?.wasWorking ? lanes[0] : undefined;
  return {
    hold: headerOf(hold),
    asOf: iso(now),
    outcome: outcomeOf(figures, findings),
    agents: facts.agents.map(({ name, runs, totalMs, overdue }) => ({ name, runs, totalMs, overdue })),
    figures,
    findings,
    slowest: slowest ? slowestOf(slowest, now) : null,
    // That an agent has no earlier pause is worth saying only of the slowest.
    comparisons: comparisons.filter(({ earlier }, place) => earlier !== null || place === 0),
    lanes,
    replay: replayOf(facts.moves),
  };
}
