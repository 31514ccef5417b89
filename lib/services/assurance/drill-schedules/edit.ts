import { isDeepStrictEqual } from "node:util";
import { eq } from "drizzle-orm";
import { databaseNow, readJson } from "@/db/bulk";
import { drillSchedules } from "@/db/schema";
import { type DrillSchedule, scheduleOperations } from "@/lib/contract/assurance/drill-schedules";
import { optionsFor } from "@/lib/domain/assurance/drills/create";
import { requireFittingOptions } from "@/lib/services/assurance/drills/options";
import { requireDrillable } from "@/lib/services/assurance/drills/subjects";
import { authorise } from "@/lib/services/shared/authorise";
import { runCommand } from "@/lib/services/shared/command";
import type { Caller } from "@/lib/services/shared/context";
import { parse } from "@/lib/services/shared/parse";
import { requireUnchanged } from "@/lib/services/shared/unchanged";
import { lockSchedule, readSchedule } from "./read";
import { requireFirstDue } from "./timing";

/**
 * Fields that are left out keep their values, except that changing the kind resets the options to that kind's defaults.
 * Due times that passed while the schedule was suspended do not count as missed.
 */
export async function editSchedule(caller: Caller, given: unknown): Promise<DrillSchedule> {
  authorise(caller, "operate");
  const input = parse(scheduleOperations.editSchedule.input, given);
  return runCommand(caller, { name: "editDrillSchedule", input }, async (tx) => {
    const before = await lockSchedule(tx, input.scheduleId);
    requireUnchanged(input.expected, { ...before, ...before.options }, input);
    const kind = input.kind ?? before.kind;
    const options = optionsFor(kind, { ...(kind === before.kind && before.options), ...input });
    requireFittingOptions(kind, options);
    if (kind !== before.kind) await requireDrillable(tx, before.agent, kind);
    const timing = {
      cadence: input.cadence ?? before.cadence,
      timeZone: input.timeZone ?? before.timeZone,
      blackouts: input.blackouts ?? before.blackouts,
    };
    const now = await readJson(tx, databaseNow);
    const firstDue = requireFirstDue(timing, now);
    const keptDue = isDeepStrictEqual(before, { ...before, ...timing }) ? before.nextDueAt : null;
    // A drill that is due and waiting is still owed, though its time is no longer one of the schedule's.
    const { nextDueAt: dueAt } = before;
    const waiting = keptDue === null && dueAt !== null && dueAt <= now ? { dueAt, attempt: 1 } : null;
    const coming =
      (input.suspended ?? dueAt === null)
        ? { nextDueAt: null, owed: null, delayedBy: null }
        : { nextDueAt: keptDue ?? firstDue, owed: waiting ?? before.owed };
    const change = { kind, options, ...timing, ...coming };
    await tx.update(drillSchedules).set(change).where(eq(drillSchedules.id, before.id));
    return readSchedule(tx, before.id);
  });
}
