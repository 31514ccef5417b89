import { z } from "zod";
import { findingCodes } from "@/lib/domain/review/report";
import { historyOutcomes } from "@/lib/domain/review/views";
import { agentName, text, time } from "@/lib/services/fields";

export const historyFilters = z.object({
  q: text(200).trim().optional().describe("In the reason, scope, agents, person or summary, or the start of an id"),
  agent: agentName.optional(),
  by: text(300).optional().describe("The name or id of a person or a token"),
  source: z.enum(["operator", "api", "drill", "alert"]).optional(),
  outcome: z.enum(historyOutcomes).optional(),
  finding: z.enum(findingCodes).optional(),
  drills: z.enum(["show", "hide"]).optional(),
  from: time.optional(),
  to: time.optional().describe("Not itself included"),
});

export type HistoryFilters = z.output<typeof historyFilters>;
