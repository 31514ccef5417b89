import type { HistoryRow } from "@/lib/contract/assurance/history";
import { describeScope } from "@/lib/domain/engine/model/scope";

type Cell = string | number | null;

const columns: Record<string, (row: HistoryRow) => Cell> = {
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

/**
 * Matches each place where a spreadsheet could begin a formula: the start of a cell, ignoring blanks. A spreadsheet
 * that splits on semicolons or tabs also ignores our quotes, so a cell may begin after either of those, or on any line.
 */
const formulaStart = /(?<=^|[;\t\r\n])(?=[\s\p{Cc}\p{Cf}"]*[=+\-@＝＋－＠])/gu;

export function csvCell(cell: Cell): string {
  if (typeof cell !== "string") return String(cell ?? "");
  return `"${cell.replace(formulaStart, "'").replaceAll('"', '""')}"`;
}

const line = (cells: Cell[]): string => `${cells.map(csvCell).join(",")}\r\n`;

/** The byte-order mark makes Excel read it as UTF-8. */
export const historyCsvHeader = `\ufeff${Object.keys(columns).join(",")}\r\n`;

export function historyCsvRows(rows: readonly HistoryRow[]): string {
  return rows.map((row) => line(Object.values(columns).map((cellOf) => cellOf(row)))).join("");
}
