import { z } from "zod";
import { holdSource, scope } from "@/lib/contract/engine/holds";
import { actor, count, ms, pageOf, time, uuid } from "@/lib/contract/shared/answers";
import { agentName, exportTimeZone, instant, nothing, pageLimit, text, timeCursor } from "@/lib/contract/shared/inputs";
import type { Operations } from "@/lib/contract/shared/operation";
import { findingCodes, historyOutcomes } from "./codes";
import { findingCode } from "./report";
import { reviewStatus } from "./reviews";

const untilReported = "Null for a moment, until a new hold has its first report.";

const historyRow = z
  .object({
    id: uuid,
    kind: z.enum(["hold", "kill"]),
    createdAt: time,
    scope: scope.describe("For a kill, the runs that it named."),
    reason: z.string().nullable(),
    source: holdSource,
    by: actor,
    agents: z.array(z.string()),
    outcome: z.enum(historyOutcomes).nullable().describe(untilReported),
    runs: count.nullable().describe(untilReported),
    attachedRuns: count.describe("How many of its runs were attached."),
    workLostMs: ms
      .nullable()
      .describe(`${untilReported} Also null if all its runs were attached, whose work is not seen.`),
    totalMs: ms.nullable().describe("Null for a kill, and until every run has stopped."),
    budgetMs: ms.nullable().describe("The budget of the run by which the hold is judged."),
    overBudget: z.boolean().describe("One of its runs went over its own budget."),
    releasedAt: time.nullable(),
    releasedBy: actor.nullable().describe("Pausepoint itself, if the hold ended by itself."),
    releaseReason: z.string().nullable().describe("Null while the hold stands."),
    findings: z.array(findingCode),
    review: reviewStatus,
    holdId: uuid
      .nullable()
      .describe("The hold whose review covers it: its own id, or for a kill the hold that its runs were under."),
  })
  .meta({ id: "HistoryEntry", description: "One hold, or one command to kill." });
export type HistoryRow = z.infer<typeof historyRow>;

const historyChoices = z.object({ agents: z.array(z.string()), people: z.array(z.string()) });
export type HistoryChoices = z.infer<typeof historyChoices>;

const historyFilters = z.object({
  q: text(200)
    .trim()
    .optional()
    .describe("Text in the reasons, scope, agents, person or summary, or the start of an id."),
  agent: agentName.optional(),
  by: text(300).optional().describe("The name or id of a person or a token."),
  source: holdSource.optional(),
  outcome: z.enum(historyOutcomes).optional(),
  finding: z.enum(findingCodes).optional(),
  drills: z.enum(["show", "hide"]).optional(),
  from: instant.optional(),
  to: instant.optional().describe("This moment itself is not included."),
});
export type ParsedHistoryFilters = z.output<typeof historyFilters>;

export const historyOperations = {
  listHistory: {
    route: "GET /history",
    summary: "List holds and kills, newest first",
    input: historyFilters.extend({ limit: pageLimit(50, 200), cursor: timeCursor }),
    answer: pageOf(historyRow),
  },
  exportHistory: {
    route: "GET /history.csv",
    summary: "Export the history",
    input: historyFilters.extend({ timeZone: exportTimeZone }),
    answer: z.string(),
    contentType: "text/csv",
  },
  getHistoryChoices: {
    route: "GET /dashboard/history-choices",
    summary: "List the agents and people that the history's filters offer",
    input: nothing,
    answer: historyChoices,
    internal: true,
  },
} satisfies Operations;
