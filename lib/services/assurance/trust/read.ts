import { sql } from "drizzle-orm";
import { epochMs, jsonRows, readTogether, rowsOf } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { agents, drillSchedules, drills, trustDays } from "@/db/schema";
import type { AgentTrust } from "@/lib/contract/assurance/trust";
import type { DrillRecord } from "@/lib/domain/assurance/drills/records";
import { canProve } from "@/lib/domain/assurance/drills/renewal";
import { nextStepOf, worstFirst } from "@/lib/domain/assurance/trust/order";
import { figuresOf, sumOf, type TrustTally } from "@/lib/domain/assurance/trust/tally";
import { judgeTrust, PROOF_DAYS, proofLapsesAt, proofsOf } from "@/lib/domain/assurance/trust/verdict";
import { iso } from "@/lib/domain/shared/time";
import { dayBefore, isAmong, readTrustFacts } from "./facts";

const DRILLS_SHOWN = 40;

interface AgentDrills {
  agent: string;
  scheduledKinds: DrillRecord["kind"][];
  marks: Pick<DrillRecord, "id" | "agent" | "kind" | "status" | "createdAt">[];
}

/** What is shown beside a verdict, and does not decide it. */
function readDetails(executor: Executor, names: string[] | undefined) {
  return readTogether(executor, {
    drills: jsonRows<AgentDrills>(sql`
      select name as agent,
        array(select kind from ${drillSchedules} where agent = known.name and next_due_at is not null) as "scheduledKinds",
        ${jsonRows(sql`
          select id, agent, kind, status, ${epochMs(drills.createdAt)} as "createdAt" from ${drills}
          where agent = known.name order by created_at desc limit ${DRILLS_SHOWN}`)} as marks
      from ${agents} known where ${isAmong("name", names)}`),
    days: rowsOf(trustDays, sql`where day >= ${dayBefore(PROOF_DAYS - 1)} and ${isAmong("agent", names)}`),
  });
}

/** Every agent's trust, worst first, or one agent's. */
export async function readTrust(
  executor: Executor,
  only?: string,
): Promise<{ items: AgentTrust[]; days: (typeof trustDays.$inferSelect)[]; sums: TrustTally[]; targetMs: number }> {
  const names = only === undefined ? undefined : [only];
  const { facts: factsOfAgents, world } = await readTrustFacts(executor, names);
  const details = await readDetails(executor, names);
  const judged = factsOfAgents.map((facts) => {
    const { agent, attached, attachedOnly, hasDrillInput, unresolvedResumes } = facts;
    const { scheduledKinds = [], marks = [] } = details.drills.find((each) => each.agent === agent) ?? {};
    const hasSchedule = scheduledKinds.some((kind) => canProve(kind, facts));
    const sum = sumOf(details.days.filter((day) => day.agent === agent).map(({ tally }) => tally));
    const { verdict, reasons } = judgeTrust(facts);
    const item: AgentTrust = {
      agent,
      attached,
      attachedOnly,
      verdict,
      reasons,
      nextStep:
        nextStepOf({ verdict, reasons }) ??
        (hasSchedule ? null : "Schedule a monthly drill, so that this does not lapse."),
      version: facts.version,
      connected: facts.connected,
      budget: world.settingsOf(agent).budget,
      provenAt: iso(proofsOf(facts)[0]?.finishedAt ?? null),
      proofLapsesAt: iso(proofLapsesAt(facts)),
      hasDrillInput,
      hasSchedule,
      unresolvedResumes,
      drills: marks.map((mark) => ({ ...mark, createdAt: iso(mark.createdAt) })).toReversed(),
      figures: figuresOf(sum),
    };
    return { item, sum };
  });
  return {
    items: judged.map(({ item }) => item).toSorted(worstFirst),
    sums: judged.map(({ sum }) => sum),
    days: details.days,
    targetMs: world.targetMs,
  };
}
