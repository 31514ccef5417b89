import { databaseNow, readJson } from "@/db/bulk";
import { type DrillSchedule, scheduleOperations } from "@/lib/contract/assurance/drill-schedules";
import { optionsFor } from "@/lib/domain/assurance/drills/create";
import { refOf } from "@/lib/domain/shared/actors";
import { requireFittingOptions } from "@/lib/services/assurance/drills/options";
import { requireDrillable } from "@/lib/services/assurance/drills/subjects";
import { authorise } from "@/lib/services/shared/authorise";
import { runCommand } from "@/lib/services/shared/command";
import type { Caller } from "@/lib/services/shared/context";
import { parse } from "@/lib/services/shared/parse";
import { insertSchedules, lockNewSchedules } from "./insert";
import { readSchedule } from "./read";
import { requireFirstDue } from "./timing";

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
    await requireDrillable(tx, agent, kind);
    await lockNewSchedules(tx);
    const schedule = { agent, kind, options, ...timing, nextDueAt, createdBy: refOf(caller.actor), createdAt: now };
    const [id] = await insertSchedules(tx, [schedule]);
    return readSchedule(tx, id as string);
  });
}
