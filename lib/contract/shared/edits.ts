import { z } from "zod";
import { actor, time } from "@/lib/contract/shared/answers";
import { text } from "@/lib/contract/shared/inputs";
import type { Operations } from "@/lib/contract/shared/operation";

/** The commands that edit something saved, by their names on the audit trail. */
const editCommand = z.enum([
  "amendHold",
  "changeAlertDestination",
  "changeRole",
  "configureAgent",
  "configureFleet",
  "configureTrimming",
  "editActionItem",
  "editDrillSchedule",
  "editReviewNote",
  "editReviewSummary",
  "editRule",
]);
export type EditCommand = z.infer<typeof editCommand>;

const lastEdit = z.object({ edit: z.object({ by: actor, at: time }).nullable() });
export type LastEdit = z.infer<typeof lastEdit>;

export const editOperations = {
  getLastEdit: {
    route: "GET /dashboard/last-edit",
    summary: "Say who last changed a field, and when",
    input: z.object({ command: editCommand, id: text(100).optional(), field: text(100) }),
    answer: lastEdit,
    internal: true,
  },
} satisfies Operations;
