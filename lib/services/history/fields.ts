import { z } from "zod";
import { findingCodes } from "@/lib/domain/review/report";
import { historyOutcomes } from "@/lib/domain/review/views";
import { agentName, text } from "@/lib/services/fields";

const LAST_MOMENT = Date.UTC(9999, 0);

export const moment = z.iso
  .datetime({ offset: true, error: "must be an ISO 8601 time with its zone" })
  .transform((given) => Date.parse(given))
  .refine((ms) => ms >= 0 && ms < LAST_MOMENT, "must be between 1970 and 9999");

export const historyFilters = z.object({
  q: text(200).trim().optional().describe("In the reason, scope, agents, person or summary, or the start of an id"),
  agent: agentName.optional(),
  by: text(300).optional().describe("The name or id of a person or a token"),
  source: z.enum(["operator", "api", "drill", "alert"]).optional(),
  outcome: z.enum(historyOutcomes).optional(),
  finding: z.enum(findingCodes).optional(),
  drills: z.enum(["show", "hide"]).optional(),
  from: moment.optional(),
  to: moment.optional().describe("Not itself included"),
});

export type HistoryFilters = z.output<typeof historyFilters>;
