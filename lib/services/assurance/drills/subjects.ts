/** What an agent is, as far as its drills are concerned. */
import { eq, type SQL, sql } from "drizzle-orm";
import type { Executor } from "@/db/database";
import { agents } from "@/db/schema";
import type { DrillKind } from "@/lib/contract/assurance/codes";
import { whyRefused } from "@/lib/domain/assurance/drills/renewal";
import { ServiceError } from "@/lib/services/shared/errors";

/** A condition on a row of `agents`: it has had attached runs, and no worker has ever declared it. */
export const attachedOnly = sql<boolean>`(attached and declaration is null) is true`;

/** The fields of a `DrillSubject`, from `agents`. */
export const subjectColumns = { hasDrillInput: sql<boolean>`drill_input is not null`, attachedOnly };

/**
 * A condition on a passed drill, beside its agent's row. A drill that paused only attached runs says nothing of workers,
 * so it does not count for an agent that has those too.
 */
export const countsForAgent: SQL = sql`(
  ${attachedOnly} or (rounds -> 0 -> 'attachedRuns')::int is distinct from cardinality(run_ids))`;

export async function requireDrillable(executor: Executor, name: string, kind: DrillKind): Promise<void> {
  const [subject] = await executor.select(subjectColumns).from(agents).where(eq(agents.name, name));
  if (!subject) throw new ServiceError("not_found", `agent: no worker has ever registered "${name}".`);
  const refusal = whyRefused(kind, subject);
  if (refusal) throw new ServiceError("invalid_input", `kind: must be live. ${refusal}`);
}
