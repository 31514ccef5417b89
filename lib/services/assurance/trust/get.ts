import { sql } from "drizzle-orm";
import { epochMs, readJson } from "@/db/bulk";
import { verdictChanges } from "@/db/schema";
import type { Verdict } from "@/lib/contract/assurance/codes";
import { type AgentTrustDetail, type Trust, trustOperations } from "@/lib/contract/assurance/trust";
import { chartsOf, figuresOf, sumOf } from "@/lib/domain/assurance/trust/tally";
import { budgetOf } from "@/lib/domain/engine/model/budget";
import { iso } from "@/lib/domain/shared/time";
import { authorise } from "@/lib/services/shared/authorise";
import type { Caller } from "@/lib/services/shared/context";
import { ServiceError } from "@/lib/services/shared/errors";
import { parse } from "@/lib/services/shared/parse";
import { readTrust } from "./read";
import { tallyNextSpan } from "./tally";

export function noSuchAgent(agent: string): ServiceError {
  return new ServiceError("not_found", `No worker has ever registered the agent "${agent}".`);
}

export async function getTrust(caller: Caller): Promise<Trust> {
  authorise(caller, "read");
  // Count the latest events first, so that the verdict reflects an overrun that happened a moment ago.
  await tallyNextSpan(caller);
  const { items, days, sums, targetMs } = await readTrust(caller.db.orm);
  const count = (wanted: Verdict) => items.filter(({ verdict }) => verdict === wanted).length;
  return {
    items,
    nextCursor: null,
    fleet: {
      verdict: items[0]?.verdict ?? null,
      counts: {
        broken: count("broken"),
        unproven: count("unproven"),
        at_risk: count("at_risk"),
        trusted: count("trusted"),
      },
      budget: budgetOf(targetMs),
      figures: figuresOf(sumOf(sums)),
      charts: chartsOf(days),
    },
  };
}

/** A time with no checks has a null verdict, which is not another verdict, so a restart does not move this. */
function firstFoundAt(agent: string, verdict: Verdict) {
  return sql<number | null>`(
    select ${epochMs(sql`min(at)`)} from ${verdictChanges}
    where agent = ${agent} and verdict = ${verdict} and at > coalesce(
      (select max(at) from ${verdictChanges} where agent = ${agent} and verdict <> ${verdict}), '-infinity'))`;
}

export async function getAgentTrust(caller: Caller, given: unknown): Promise<AgentTrustDetail> {
  authorise(caller, "read");
  const { agent } = parse(trustOperations.getAgentTrust.input, given);
  await tallyNextSpan(caller);
  const { items, days } = await readTrust(caller.db.orm, agent);
  if (!items[0]) throw noSuchAgent(agent);
  const verdictSince = iso(await readJson(caller.db.orm, firstFoundAt(agent, items[0].verdict)));
  return { ...items[0], verdictSince, charts: chartsOf(days) };
}
