import { and, desc, eq, inArray } from "drizzle-orm";
import type { Executor } from "@/db/database";
import { drills } from "@/db/schema";
import { type Drill, drillOperations } from "@/lib/contract/assurance/drills";
import type { DrillRecord } from "@/lib/domain/assurance/drills/records";
import { toDrill } from "@/lib/domain/assurance/drills/view";
import { authorise } from "@/lib/services/shared/authorise";
import type { Caller } from "@/lib/services/shared/context";
import { ServiceError } from "@/lib/services/shared/errors";
import { beyond, pageOf, timeCursorOf } from "@/lib/services/shared/paging";
import { parse } from "@/lib/services/shared/parse";
import type { Page } from "@/sdk/src/protocol";

export async function findDrill(executor: Executor, drillId: string): Promise<DrillRecord> {
  const [drill] = await executor.select().from(drills).where(eq(drills.id, drillId));
  if (!drill) throw new ServiceError("not_found", `There is no drill ${drillId}.`);
  return drill;
}

export async function getDrill(caller: Caller, given: unknown): Promise<Drill> {
  authorise(caller, "read");
  return toDrill(await findDrill(caller.db.orm, parse(drillOperations.getDrill.input, given).drillId));
}

export async function listDrills(caller: Caller, given: unknown): Promise<Page<Drill>> {
  authorise(caller, "read");
  const { agent, kind, status, scheduleId, limit, cursor } = parse(drillOperations.listDrills.input, given);
  const found = await caller.db.orm
    .select()
    .from(drills)
    .where(
      and(
        agent === undefined ? undefined : eq(drills.agent, agent),
        kind && eq(drills.kind, kind),
        status && inArray(drills.status, status),
        scheduleId === undefined ? undefined : eq(drills.scheduleId, scheduleId),
        beyond(cursor, drills, "<"),
      ),
    )
    .orderBy(desc(drills.createdAt), desc(drills.id))
    .limit(limit + 1);
  return pageOf(found.map(toDrill), limit, timeCursorOf);
}
