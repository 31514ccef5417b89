import { and, desc, eq, inArray } from "drizzle-orm";
import { z } from "zod";
import { drills } from "@/db/schema";
import { type Drill, drillStatuses } from "@/lib/domain/drills/types";
import { toDrill } from "@/lib/domain/drills/view";
import { authorise } from "@/lib/services/authorise";
import type { Caller } from "@/lib/services/context";
import { agentName, commaList, id } from "@/lib/services/fields";
import { beyond, pageLimit, pageOf, timeCursor, timeCursorOf } from "@/lib/services/paging";
import { parse } from "@/lib/services/parse";
import type { Page } from "@/sdk/src/protocol";
import { drillKind } from "./fields";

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
