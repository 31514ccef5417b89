import type { Finding } from "@/lib/contract/assurance/report";
import type { Review, ReviewAction } from "@/lib/contract/assurance/reviews";
import { nameOfKind } from "@/lib/domain/assurance/drills/view";
import { totalOf } from "@/lib/domain/engine/model/budget";
import { describeScope } from "@/lib/domain/engine/model/scope";
import { formatDuration, shortId } from "@/lib/domain/shared/format";
import { checkedFindingWords } from "./fix-check";
import {
  describeComparison,
  describeEffects,
  describeReportOverrun,
  describeResume,
  describeRuns,
  describeSlowest,
  describeWorkLost,
  outcomeWords,
  timingOfReport,
} from "./words";

/**
 * Puts text on one line, and escapes it so that no renderer reads it as markup and no terminal as a control sequence.
 */
function plain(text: string): string {
  return text
    .replace(/[\p{Cc}\s]+/gu, " ")
    .trim()
    .replace(/[\\`*[\]<>|~$]|&(?=#?\w+;)|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu, "\\$&")
    .replace(/^[#+=-]|#$/g, "\\$&")
    .replace(/^(\d+)([.)])(?= |$)/, "$1\\$2");
}

function paragraphs(text: string): string[] {
  const linesOf = (paragraph: string) => paragraph.split("\n").map(plain).filter(Boolean);
  return text.split(/\n\s*\n/).map((paragraph) => linesOf(paragraph).join("  \n"));
}

function link(label: string, url: string): string {
  const escaped = url.replace(/[()\\]/g, (found) => `%${found.charCodeAt(0).toString(16)}`);
  return `[${plain(label)}](${escaped.replace(/[\s<>]/g, encodeURIComponent)})`;
}

const list = (items: string[]): string => items.map((item) => `- ${item}`).join("\n");

function section(title: string, blocks: string[]): string[] {
  const written = blocks.filter(Boolean);
  return written.length > 0 ? [`## ${title}`, ...written] : [];
}

function figuresOf(review: Review): string {
  const { figures, criticalRun } = review;
  const { totalMs, heldMs } = figures;
  const { budget, requestedAt, signalledAt, drainedAt, stoppedAt } = timingOfReport(review);
  const phase = (from: string | null, to: string | null, shareMs: number) =>
    `${from && to ? formatDuration(Date.parse(to) - Date.parse(from)) : "not ended"}, of ${formatDuration(shareMs)}`;
  const took = totalMs === null ? "not yet" : formatDuration(totalMs);
  const rows = [
    ...(criticalRun?.overdue
      ? [[`Time to stop of run ${shortId(criticalRun.runId)}`, phase(requestedAt, stoppedAt, totalOf(budget))]]
      : [["Time to stop", `${took}, of ${formatDuration(totalOf(budget))}`]]),
    ["Signal", phase(requestedAt, signalledAt, budget.signalMs)],
    ["Drain", phase(signalledAt, drainedAt, budget.drainMs)],
    ["Checkpoint", phase(drainedAt, stoppedAt, budget.checkpointMs)],
    ...(criticalRun?.overdue ? [["Time to stop of all runs", took]] : []),
    ["Runs", describeRuns(figures)],
    ["Work lost", describeWorkLost(figures)],
    ["Effects", describeEffects(figures)],
    ["Time held", heldMs === null ? "it still stands" : formatDuration(heldMs)],
    ["Resume", describeResume(figures)],
  ];
  return ["| Figure | Value |", "| --- | --- |", ...rows.map((row) => `| ${row.join(" | ")} |`)].join("\n");
}

function actionOf({ text, owner, link: url, doneAt }: ReviewAction): string {
  const parts = [plain(text), owner && `owner: ${plain(owner)}`, url && link("tracker", url)];
  return `[${doneAt ? "x" : " "}] ${parts.filter(Boolean).join(" · ")}`;
}

function statusOf({ status, closedAt, closedBy }: Review): string {
  if (closedBy) return `closed by ${plain(closedBy.name)} at ${closedAt}`;
  return status === "open" ? "open" : "not begun";
}

/** CommonMark with GitHub's tables and task lists. Times are in UTC. */
export function reviewToMarkdown(review: Review, publicUrl: string): string {
  const { hold, slowest } = review;
  const linkTo = (label: string, path: string) => link(label, new URL(path, publicUrl).href);
  const runLink = ({ agent, runId }: { agent: string; runId: string }) =>
    linkTo(`${agent} ${shortId(runId)}`, `/runs/${runId}`);
  const findingOf = ({ code, title, message, advice, evidence }: Finding) => [
    `### ${title} (\`${code}\`)`,
    plain(message),
    `**What to change:** ${plain(advice)}`,
    list(evidence.map((one) => `${runLink(one)}, ${one.at}: ${plain(one.text)}`)),
  ];
  const overrun = describeReportOverrun(review);
  const facts = [
    `Outcome: ${outcomeWords[review.outcome].toLowerCase()}`,
    ...(overrun ? [plain(overrun)] : []),
    `Placed by ${plain(hold.placedBy.name)} (${hold.source}) at ${hold.createdAt}`,
    `Reason: ${plain(hold.reason ?? "none given")}`,
    hold.releasedBy ? `Released by ${plain(hold.releasedBy.name)} at ${hold.releasedAt}` : "Not yet released",
    `${linkTo("Review", `/holds/${hold.id}/review`)}: ${statusOf(review)}`,
  ];
  const notes = review.notes.map(({ at, createdBy, text }) => `${at}, ${plain(createdBy.name)}: ${plain(text)}`);
  const checks = review.checks.map(({ drillId, kind, agent, status, startedAt, findings }) =>
    [
      `${linkTo(`${nameOfKind(kind)} of ${agent}`, `/drills/${drillId}`)}, ${startedAt}: ${status}`,
      ...findings.map(
        ({ title, result, message }) => `${title}: ${checkedFindingWords[result].toLowerCase()}. ${plain(message)}`,
      ),
    ].join("\n  - "),
  );
  const comparisons = review.comparisons.map((one) => `${plain(one.agent)}: ${describeComparison(one)}`);
  const blocks = [
    `# Review: ${plain(describeScope(hold.scope))}`,
    list(facts),
    ...section("Summary", paragraphs(review.summary.text)),
    ...section("Figures", [figuresOf(review)]),
    ...section("What took the longest", slowest ? [`${runLink(slowest)} ${plain(describeSlowest(slowest))}`] : []),
    ...section("Findings", review.findings.length > 0 ? review.findings.flatMap(findingOf) : ["None."]),
    ...section("Earlier pauses", [list(comparisons)]),
    ...section("Notes", [list(notes)]),
    ...section("Action items", [list(review.actions.map(actionOf))]),
    ...section("Checks of the fix", [list(checks)]),
  ];
  return `${blocks.join("\n\n")}\n`;
}
