import type { HistoryRow } from "@/lib/contract/assurance/history";
import { describeScope, describeScopeWithAgents } from "@/lib/domain/engine/model/scope";
import { describeEnding } from "@/lib/domain/engine/views/hold-story";
import type { Columns } from "@/lib/domain/shared/csv";
import { formatTime, plural } from "@/lib/domain/shared/format";
import { findingKinds } from "./findings";
import { pathOfRow, timeToStopOfRow } from "./history-words";

/** Programs may read these by their place, so new columns go after them. */
const forPrograms: Columns<HistoryRow> = {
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

export function historyColumns(projectUrl: string, timeZone: string): Columns<HistoryRow> {
  const endingOf = (row: HistoryRow) =>
    row.releasedAt ? describeEnding(row, `on ${formatTime(row.releasedAt, timeZone)}`) : "The hold still stands.";
  return {
    ...forPrograms,
    when: ({ createdAt }) => formatTime(createdAt, timeZone),
    what: ({ kind, scope, agents, attachedRuns }) => {
      const aside = attachedRuns > 0 ? ` (of ${plural(attachedRuns, "attached run")}, only the tools)` : "";
      return `${kind === "kill" ? "Killed" : "Paused"}: ${describeScopeWithAgents(scope, agents)}${aside}`;
    },
    time_to_stop: timeToStopOfRow,
    problems: ({ findings }) => findings.map((code) => `${findingKinds[code].title}.`).join(" "),
    ending: (row) => (row.kind === "kill" ? null : endingOf(row)),
    link: (row) => projectUrl + pathOfRow(row),
    attached_runs: ({ attachedRuns }) => attachedRuns,
  };
}
