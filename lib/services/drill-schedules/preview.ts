import { z } from "zod";
import { databaseNow, readJson } from "@/db/bulk";
import type { TimingPreview } from "@/lib/domain/drills/types";
import { authorise } from "@/lib/services/authorise";
import type { Caller } from "@/lib/services/context";
import { parse } from "@/lib/services/parse";
import { requireFirstDue, timingFields } from "./fields";
import { previewTiming } from "./timing";

export const previewScheduleInput = z.strictObject(timingFields);

export async function previewSchedule(caller: Caller, given: unknown): Promise<TimingPreview> {
  authorise(caller, "read");
  const timing = parse(previewScheduleInput, given);
  return previewTiming(timing, requireFirstDue(timing, await readJson(caller.db.orm, databaseNow)));
}
