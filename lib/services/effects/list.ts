import { and, asc, eq, or, type SQL, sql } from "drizzle-orm";
import { z } from "zod";
import { operations } from "@/db/schema";
import { authorise } from "@/lib/services/authorise";
import type { Caller } from "@/lib/services/context";
import { commaList, id } from "@/lib/services/fields";
import { beyond, pageLimit, pageOf, timeCursor, timeCursorOf } from "@/lib/services/paging";
import { parse } from "@/lib/services/parse";
import { findRun } from "@/lib/services/runs/find";
import type { Effect, EffectStatus, Page } from "@/sdk/src/protocol";
import { showEffects } from "./show";
import { unknownEffect } from "./unknown";

export const listEffectsInput = z.object({
  runId: id,
  status: commaList(z.enum(["held", "in_flight", "succeeded", "failed", "unknown", "rejected"])).optional(),
  limit: pageLimit(200, 1000),
  cursor: timeCursor,
});

/** The rows to which the domain's `knownStatusOf` gives this status. */
function knownToBe(status: EffectStatus): SQL {
  if (status === "unknown") return unknownEffect;
  const known = sql`case when ${operations.happened} then 'succeeded' else ${operations.status} end`;
  return sql`(not ${operations.ambiguous} and ${status === "held" ? operations.status : known} = ${status})`;
}

export async function listEffects(caller: Caller, input: unknown): Promise<Page<Effect>> {
  authorise(caller, "read");
  const { runId, status, limit, cursor } = parse(listEffectsInput, input);
  const run = await findRun(caller.db.orm, runId);
  const found = await caller.db.orm
    .select()
    .from(operations)
    .where(
      and(
        eq(operations.runId, runId),
        eq(operations.kind, "effect"),
        status ? or(...status.map(knownToBe)) : sql`(${operations.status} <> 'dropped' or ${operations.attempts} > 0)`,
        beyond(cursor, operations, ">"),
      ),
    )
    .orderBy(asc(operations.createdAt), asc(operations.id))
    .limit(limit + 1);
  const { items, nextCursor } = pageOf(found, limit, timeCursorOf);
  return { items: await showEffects(caller, run, items), nextCursor };
}
