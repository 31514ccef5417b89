import { randomUUID } from "node:crypto";
import { databaseNow, readJson } from "@/db/bulk";
import { drillSchedules } from "@/db/schema";
import { type DrillSchedule, scheduleOperations } from "@/lib/contract/assurance/drill-schedules";
import { optionsFor } from "@/lib/domain/assurance/drills/create";
import { refOf } from "@/lib/domain/shared/actors";
import { requireFittingOptions } from "@/lib/services/assurance/drills/options";
import { requireAgent } from "@/lib/services/assurance/drills/start";
import { authorise } from "@/lib/services/shared/authorise";
import { runCommand } from "@/lib/services/shared/command";
import type { Caller } from "@/lib/services/shared/context";
import { ServiceError } from "@/lib/services/shared/errors";
import { parse } from "@/lib/services/shared/parse";
import { toSchedule } from "./read";
import { requireFirstDue } from "./timing";

const MAX_SCHEDULES = 1000;

export async function createSchedule(caller: Caller, given: unknown): Promise<DrillSchedule> {
  authorise(caller, "operate");
  const input = parse(scheduleOperations.createSchedule.input, given);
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
