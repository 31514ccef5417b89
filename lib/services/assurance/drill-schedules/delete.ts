import { eq } from "drizzle-orm";
import { drillSchedules } from "@/db/schema";
import { scheduleOperations } from "@/lib/contract/assurance/drill-schedules";
import { authorise } from "@/lib/services/shared/authorise";
import { runCommand } from "@/lib/services/shared/command";
import type { Caller } from "@/lib/services/shared/context";
import { parse } from "@/lib/services/shared/parse";
import { lockSchedule } from "./read";

/** The schedule's past drills are kept. */
export async function deleteSchedule(caller: Caller, given: unknown): Promise<{ id: string }> {
  authorise(caller, "operate");
  const input = parse(scheduleOperations.deleteSchedule.input, given);
  return runCommand(caller, { name: "deleteDrillSchedule", input }, async (tx) => {
    const { id } = await lockSchedule(tx, input.scheduleId);
    await tx.delete(drillSchedules).where(eq(drillSchedules.id, id));
    return { id };
  });
}
