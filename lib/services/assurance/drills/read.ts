import { and, desc, eq, inArray } from "drizzle-orm";
import { z } from "zod";
import type { Executor } from "@/db/database";
import { drills } from "@/db/schema";
import { type Drill, type DrillRecord, drillStatuses } from "@/lib/domain/assurance/drills/types";
import { toDrill } from "@/lib/domain/assurance/drills/view";
import { authorise } from "@/lib/services/shared/authorise";
import type { Caller } from "@/lib/services/shared/context";
import { ServiceError } from "@/lib/services/shared/errors";
import { agentName, commaList, id } from "@/lib/services/shared/fields";
import { beyond, pageLimit, pageOf, timeCursor, timeCursorOf } from "@/lib/services/shared/paging";
import { parse } from "@/lib/services/shared/parse";
import type { Page } from "@/sdk/src/protocol";
import { drillKind } from "./fields";

export const getDrillInput = z.object({ drillId: id });

export async function findDrill(executor: Executor, drillId: string): Promise<DrillRecord> {
  const [drill] = await executor.select().from(drills).where(eq(drills.id, drillId));
  if (!drill) throw new ServiceError("not_found", `There is no drill ${drillId}.`);
  return drill;
}

export async function getDrill(caller: Caller, given: unknown): Promise<Drill> {
  authorise(caller, "read");
  return toDrill(await findDrill(caller.db.orm, parse(getDrillInput, given).drillId));
}

export const listDrillsInput = z.object({
  agent: agentName.optional(),
  kind: drillKind.optional(),
  status: commaList(z.enum(drillStatuses)).optional(),
  scheduleId: id.optional(),
  limit: pageLimit(50, 200),
  cursor: timeCursor,
});

export async function listDrills(caller: Caller, given: unknown): Promise<Page<Drill>> {
  authorise(caller, "read");
  const { agent, kind, status, scheduleId, limit, cursor } = parse(listDrillsInput, given);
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
