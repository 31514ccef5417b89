import { asc, eq } from "drizzle-orm";
import { z } from "zod";
import { drillSchedules } from "@/db/schema";
import type { DrillSchedule } from "@/lib/domain/drills/types";
import { authorise } from "@/lib/services/authorise";
import type { Caller } from "@/lib/services/context";
import { agentName } from "@/lib/services/fields";
import { parse } from "@/lib/services/parse";
import type { Page } from "@/sdk/src/protocol";
import { toSchedule } from "./view";

export const listSchedulesInput = z.object({ agent: agentName.optional() });

export async function listSchedules(caller: Caller, given: unknown): Promise<Page<DrillSchedule>> {
  authorise(caller, "read");
  const { agent } = parse(listSchedulesInput, given);
  const found = await caller.db.orm
    .select()
    .from(drillSchedules)
    .where(agent === undefined ? undefined : eq(drillSchedules.agent, agent))
    .orderBy(asc(drillSchedules.agent), asc(drillSchedules.createdAt));
  return { items: found.map(toSchedule), nextCursor: null };
}
