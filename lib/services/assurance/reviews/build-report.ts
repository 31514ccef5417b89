import { and, desc, eq, isNotNull, lt, notInArray, type SQL, sql } from "drizzle-orm";
import { epochMs, readJson, timestampOf } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { holdMembers, holdReportAgents, pauses } from "@/db/schema";
import type { FindingCode } from "@/lib/contract/assurance/codes";
import type { LeadUp } from "@/lib/contract/assurance/lead-up";
import type { Comparison, Figures, HoldReport } from "@/lib/contract/assurance/report";
import { diagnoseDoubts } from "@/lib/domain/assurance/reviews/doubts";
import { diagnose, outcomeOf } from "@/lib/domain/assurance/reviews/findings";
import { playbackOf, type StateChange } from "@/lib/domain/assurance/reviews/playback";
import { comparisonOf, slowestRunOf } from "@/lib/domain/assurance/reviews/slowest";
import { type CountedSymptom, symptomsOfLeadUp } from "@/lib/domain/assurance/reviews/symptoms";
import { budgetOf, budgetStartOf } from "@/lib/domain/engine/model/budget";
import type { HoldRecord } from "@/lib/domain/engine/model/records";
import { type DrainFacts, drainCurveOf } from "@/lib/domain/engine/views/drain-curve";
import { countOverBudget, type SlowestPause, toCriticalRun } from "@/lib/domain/engine/views/hold";
import { iso } from "@/lib/domain/shared/time";
import { unreachedRuns } from "@/lib/services/engine/holds/read";
import { goingSpans } from "@/lib/services/engine/queries/drain";
import { withMembers } from "@/lib/services/engine/queries/holds";
import { slowestPauses } from "@/lib/services/engine/queries/slowest-pauses";
import { readWorld } from "@/lib/services/engine/queries/world";
import { type LaneRef, laneRefs, readLanes } from "./lanes";
import { membersOf } from "./members";
import { type PastEvidence, pastEvidence } from "./past-doubts";
import { type Rejections, rejectionsUnder } from "./rejections";
import { symptoms } from "./symptoms";
import { type AgentTotals, agentTotals, stateChangesSince, type Totals, totals } from "./totals";

const AGENTS_COMPARED = 5;
const HOLDS_COMPARED = 30;

export function headerOf(hold: HoldRecord): HoldReport["hold"] {
  const { id, scope, reason, source, placedBy, createdAt, releasedAt, releasedBy, releaseReason } = hold;
  return {
    id,
    scope,
    reason,
    source,
    placedBy,
    requestedAt: iso(budgetStartOf(hold)),
    createdAt: iso(createdAt),
    releasedAt: iso(releasedAt),
    releasedBy,
    releaseReason,
  };
}

interface Facts extends Pick<DrainFacts, "spans" | "unreached"> {
  readAt: number;
  totals: Totals;
  agents: AgentTotals[];
  symptoms: CountedSymptom[];
  evidence: PastEvidence;
  slowestPauses: SlowestPause[];
  stateChanges: StateChange[];
  lanes: LaneRef[];
  rejections: Rejections;
}

/** Reads everything in one statement, however many runs the hold has, so that all of it describes the same moment. */
function readFacts(executor: Executor, hold: HoldRecord, now: number): Promise<Facts> {
  const cited = sql`
    select (one ->> 'runId')::uuid
    from diagnosis, json_array_elements(symptoms) symptom, json_array_elements(symptom -> 'cases') one`;
  return readJson<Facts>(
    executor,
    sql`(
      ${withMembers(hold)}, ${membersOf(hold, now)}, diagnosis as materialized (select ${symptoms} as symptoms)
      select json_build_object(
        'readAt', ${epochMs(sql`statement_timestamp()`)},
        'totals', ${totals},
        'agents', ${agentTotals},
        'symptoms', (select symptoms from diagnosis),
        'evidence', ${pastEvidence(hold)},
        'slowestPauses', ${slowestPauses(hold)},
        'stateChanges', ${stateChangesSince(timestampOf(budgetStartOf(hold)))},
        'spans', ${goingSpans(hold)},
        'unreached', ${unreachedRuns(hold)},
        'rejections', ${rejectionsUnder(hold)},
        'lanes', ${laneRefs(cited)}
      ))`,
  );
}

function withUnreached(members: Totals["runs"], unreached: Facts["unreached"]): Totals["runs"] {
  const sumOf = (groups: Facts["unreached"]) => groups.reduce((sum, { count }) => sum + count, 0);
  const pausing = sumOf(unreached.filter(({ standing }) => standing === "pausing"));
  const attached = unreached.reduce((sum, group) => sum + group.attached, members.attached);
  return { ...members, total: members.total + sumOf(unreached), pausing: members.pausing + pausing, attached };
}

function figuresOf(
  hold: HoldRecord,
  { totals, symptoms, slowestPauses, unreached, rejections }: Facts,
  { inDoubtIds, settled }: { inDoubtIds: Set<string>; settled: number },
  targetMs: number,
): Figures {
  const isStillReachingRuns = unreached.length > 0;
  const endOf = (at: number | null) => (at === null || isStillReachingRuns ? null : Math.max(at, hold.createdAt));
  const casesOf = (wanted: FindingCode) => symptoms.find(({ code }) => code === wanted)?.total ?? 0;
  const stoppedAt = endOf(totals.stoppedAt);
  return {
    budget: totals.budget ?? budgetOf(targetMs),
    signalledAt: iso(endOf(totals.signalledAt)),
    drainedAt: iso(endOf(totals.drainedAt)),
    stoppedAt: iso(stoppedAt),
    totalMs: stoppedAt === null || totals.runs.calledOff > 0 ? null : stoppedAt - budgetStartOf(hold),
    heldMs: hold.releasedAt === null ? null : hold.releasedAt - hold.createdAt,
    runs: {
      ...withUnreached(totals.runs, unreached),
      overdue: countOverBudget(slowestPauses),
      inDoubt: inDoubtIds.size,
    },
    workLostMs: totals.workLostMs,
    abortedCalls: totals.abortedCalls,
    effects: {
      drained: totals.drainedEffects,
      unknown: casesOf("unknown_effect"),
      settled,
      leaked: casesOf("leaked_effect"),
      rejected: rejections.total,
    },
    resume: totals.resume,
  };
}

/** The holds that waited for the very same pause of one of the agent's runs. That pause is no precedent for itself. */
function holdsSharingPause(hold: HoldRecord, agent: string): SQL {
  return sql`(
    select other.hold_id from ${holdMembers} member
      join ${pauses} pause on pause.id = member.pause_id
      join ${holdMembers} other on other.run_id = member.run_id and other.pause_id = member.pause_id
    where member.hold_id = ${hold.id} and pause.agent = ${agent} and pause.hold_id is distinct from ${hold.id}
      and not pause.idle and (pause.stopped_at is null or pause.stopped_at >= ${timestampOf(hold.createdAt)}))`;
}

async function readComparison(executor: Executor, hold: HoldRecord, agent: AgentTotals): Promise<Comparison> {
  const table = holdReportAgents;
  const earlier = await executor
    .select()
    .from(table)
    .where(
      and(
        eq(table.agent, agent.name),
        isNotNull(table.totalMs),
        lt(table.placedAt, hold.createdAt),
        notInArray(table.holdId, holdsSharingPause(hold, agent.name)),
      ),
    )
    .orderBy(desc(table.placedAt))
    .limit(HOLDS_COMPARED);
  const holds = earlier.flatMap(({ holdId, placedAt, totalMs, overdue }) =>
    totalMs === null ? [] : { holdId, at: iso(placedAt), totalMs, overdue },
  );
  return comparisonOf(agent.name, agent.totalMs, holds.reverse());
}

/** Builds a hold's report from the records as they are now. */
export async function buildReport(tx: Executor, hold: HoldRecord, leadUp: LeadUp | null): Promise<HoldReport> {
  // Compiling a statement with this many parts takes far longer than running it.
  await tx.execute(sql`set local jit = off`);
  const world = await readWorld(tx);
  const { now, targetMs } = world;
  const facts = await readFacts(tx, hold, now);
  const doubts = diagnoseDoubts(facts.evidence.facts, facts.evidence.stops);
  const allSymptoms = [...facts.symptoms, ...doubts.symptoms];
  const citedIds = new Set(doubts.symptoms.flatMap(({ cases }) => cases.map(({ runId }) => runId)));
  for (const { runId } of facts.lanes) citedIds.delete(runId);
  const refs = [...facts.lanes, ...facts.evidence.stops.filter(({ runId }) => citedIds.has(runId))];
  const lanes = await readLanes(tx, refs, doubts.inDoubtIds, now);
  const figures = figuresOf(hold, { ...facts, symptoms: allSymptoms }, doubts, targetMs);
  const findings = diagnose([...allSymptoms, ...(leadUp ? symptomsOfLeadUp(leadUp) : [])], lanes);
  const comparisons: Comparison[] = [];
  for (const agent of facts.agents.filter(({ isComparable }) => isComparable).slice(0, AGENTS_COMPARED))
    comparisons.push(await readComparison(tx, hold, agent));
  const slowest = facts.lanes[0]?.wasWorking ? lanes[0] : undefined;
  return {
    hold: headerOf(hold),
    asOf: iso(now),
    outcome: outcomeOf(figures, findings),
    agents: facts.agents.map(({ isComparable: _isComparable, ...agent }) => agent),
    leadUp,
    figures,
    criticalRun: toCriticalRun(facts.slowestPauses, facts.readAt),
    findings,
    rejections: facts.rejections.first.map((rejection) => ({ ...rejection, at: iso(rejection.at) })),
    slowest: slowest ? slowestRunOf(slowest, now) : null,
    // An agent with no earlier pause is left out, unless it is the slowest.
    comparisons: comparisons.filter(({ earlier }, place) => earlier !== null || place === 0),
    lanes,
    curve: drainCurveOf(world, hold, { ...facts, now, doubted: doubts.doubted }),
    replay: playbackOf(facts.stateChanges),
  };
}
