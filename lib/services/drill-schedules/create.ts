import { randomUUID } from "node:crypto";
import { z } from "zod";
import { databaseNow, readJson } from "@/db/bulk";
import { drillSchedules } from "@/db/schema";
import { refOf } from "@/lib/domain/access";
import { optionsFor } from "@/lib/domain/drills/create";
import type { DrillSchedule } from "@/lib/domain/drills/types";
import { authorise } from "@/lib/services/authorise";
import { runCommand } from "@/lib/services/command";
import type { Caller } from "@/lib/services/context";
import { drillKind, optionFields, requireFittingOptions } from "@/lib/services/drills/fields";
import { requireAgent } from "@/lib/services/drills/start";
import { ServiceError } from "@/lib/services/errors";
import { agentName } from "@/lib/services/fields";
import { parse } from "@/lib/services/parse";
import { requireFirstDue, timingFields } from "./fields";
import { toSchedule } from "./view";

const MAX_SCHEDULES = 1000;

export const createScheduleInput = z.strictObject({
  agent: agentName,
  // A live drill touches real runs, so it is never a default.
  kind: drillKind.default("synthetic"),
  ...timingFields,
  ...optionFields,
});

export async function createSchedule(caller: Caller, given: unknown): Promise<DrillSchedule> {
  authorise(caller, "operate");
  const input = parse(createScheduleInput, given);
  const { agent, kind, cadence, timeZone, blackouts } = input;
  const options = optionsFor(kind, input);
  requireFittingOptions(kind, options);
  return runCommand(caller, { name: "createDrillSchedule", input }, async (tx) => {
    const now = await readJson(tx, databaseNow);
    const timing = { cadence, timeZone, blackouts };
    const nextDueAt = requireFirstDue(timing, now);
    await requireAgent(tx, agent);
    if ((await tx.$count(drillSchedules)) >= MAX_SCHEDULES)
      throw new ServiceError("conflict", `There are ${MAX_SCHEDULES} schedules already. Delete one first.`);
    const createdBy = refOf(caller.actor);
    const schedule = {
      id: randomUUID(),
      agent,
      kind,
      options,
      ...timing,
      nextDueAt,
      owed: null,
      delayedBy: null,
      createdBy,
      createdAt: now,
    };
    await tx.insert(drillSchedules).values(schedule);
    return toSchedule(schedule);
  });
}
