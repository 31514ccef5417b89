import type { HistoryRow } from "@/lib/contract/assurance/history";
import { describeScope } from "@/lib/domain/engine/model/scope";
import type { Columns } from "@/lib/domain/shared/csv";

export const historyColumns: Columns<HistoryRow> = {
  id: ({ id }) => id,
  kind: ({ kind }) => kind,
  created_at: ({ createdAt }) => createdAt,
  scope: ({ scope }) => describeScope(scope),
  agents: ({ agents }) => agents.join(" "),
  by: ({ by }) => by.name,
  source: ({ source }) => source,
  reason: ({ reason }) => reason,
  outcome: ({ outcome }) => outcome,
  runs: ({ runs }) => runs,
  time_to_stop_ms: ({ totalMs }) => totalMs,
  budget_ms: ({ budgetMs }) => budgetMs,
  work_lost_ms: ({ workLostMs }) => workLostMs,
  released_at: ({ releasedAt }) => releasedAt,
  findings: ({ findings }) => findings.join(" "),
  review: ({ review }) => review,
  over_budget: ({ overBudget }) => (overBudget ? "yes" : "no"),
};
