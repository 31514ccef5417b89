import type { LeadUp } from "@/lib/contract/assurance/lead-up";
import type { Finding } from "@/lib/contract/assurance/report";
import type { Review, ReviewAction } from "@/lib/contract/assurance/reviews";
import { nameOfKind } from "@/lib/domain/assurance/drills/view";
import {
  describeActivity,
  describeFirstSign,
  describeUnlistedTools,
  ruleAdviceOf,
  timeWordOf,
  usageHeadings,
  usageRowsOf,
} from "@/lib/domain/assurance/reviews/lead-up/words";
import { describeScopeWithAgents } from "@/lib/domain/engine/model/scope";
import { burnOf, describeUnbegunPhase, type Phase, WITHIN_DRAIN } from "@/lib/domain/engine/views/burn";
import { describeEnding, describePlacing } from "@/lib/domain/engine/views/hold-story";
import { formatDuration, formatTime, shortId } from "@/lib/domain/shared/format";
import { checkedFindingWords } from "./fix-check";
import { isListItem, link, plain, typedText } from "./markdown-text";
import {
  describeAttachedRuns,
  describeComparison,
  describeEffects,
  describeRejection,
  describeReportOverrun,
  describeResume,
  describeRuns,
  describeSlowest,
  describeTotalTime,
  describeUnlistedRejections,
  describeWorkLost,
  hadOnlyAttachedRuns,
  outcomeWords,
  timingOfReport,
  wasCalledOff,
} from "./words";

/** An item's later lines are indented, which keeps them inside it. */
const list = (items: string[]): string => items.map((item) => `- ${item.replace(/\n(?=.)/g, "\n  ")}`).join("\n");

/** Splits a note or an action item into its first line, unless that begins a list, and the blocks that go under it. */
function splitItem(text: string): [first: string, blocks: string] {
  const lines = text.split("\n");
  const first = isListItem(text) ? "" : (lines.shift() ?? "");
  const blocks = typedText(lines.join("\n"));
  return [plain(first), blocks && `\n\n${blocks}`];
}

function section(title: string, blocks: string[]): string[] {
  const written = blocks.filter(Boolean);
  return written.length > 0 ? [`## ${title}`, ...written] : [];
}

const phaseNames: Record<Phase, string> = {
  signal: "Signal: telling the workers",
  drain: "Drain: ending the work under way",
  checkpoint: "Checkpoint: saving the state",
};

function figuresOf(review: Review): string {
  const { figures, criticalRun } = review;
  const { heldMs } = figures;
  const burn = burnOf(timingOfReport(review), Date.parse(review.asOf));
  const against = (spentMs: number | null, isUnderWay: boolean, allowedMs: number) => {
    const spent = spentMs === null ? describeUnbegunPhase(burn.stopped) : formatDuration(spentMs);
    return `${spent}${isUnderWay ? " so far" : ""}, of ${formatDuration(allowedMs)} allowed`;
  };
  const times = [
    criticalRun?.overdue
      ? [`Time to stop run ${shortId(criticalRun.runId)}`, against(burn.spentMs, !burn.stopped, burn.budgetMs)]
      : ["Time to stop", describeTotalTime(figures, `of ${formatDuration(burn.budgetMs)} allowed`)],
    ...burn.phases.map(({ phase, spentMs, active, shareMs, withinDrain }) => [
      phaseNames[phase],
      withinDrain ? WITHIN_DRAIN : against(spentMs, active, shareMs),
    ]),
    ...(criticalRun?.overdue && figures.runs.total > 1
      ? [["Time to stop all runs, from this hold's request", describeTotalTime(figures)]]
      : []),
  ];
  const rows = [
    ...(wasCalledOff(figures) ? [["Time to stop", describeTotalTime(figures)]] : times),
    ["Runs", describeRuns(figures)],
    ["Work lost", describeWorkLost(figures)],
    ["Effects on other systems", describeEffects(figures)],
    ["Time held", heldMs === null ? "the hold still stands" : formatDuration(heldMs)],
    ["Resume", describeResume(figures)],
  ];
  return ["| Figure | Value |", "| --- | --- |", ...rows.map((row) => `| ${row.join(" | ")} |`)].join("\n");
}

function usageTableOf(leadUp: LeadUp): string {
  const rows = usageRowsOf(leadUp).map(({ agent, tool, cells }) => [
    plain(agent),
    tool === null ? "**In all**" : plain(tool),
    ...cells,
  ]);
  const headings = ["Agent", "Tool", ...usageHeadings];
  const lines = [headings, headings.map(() => "---"), ...rows].map((row) => `| ${row.join(" | ")} |`);
  return rows.length > 0 ? lines.join("\n") : "";
}

function actionOf({ text, owner, link: url, doneAt }: ReviewAction): string {
  const [first, blocks] = splitItem(text);
  const parts = [first || "To do", owner && `owner: ${plain(owner)}`, url && link("tracker", url)];
  return `[${doneAt ? "x" : " "}] ${parts.filter(Boolean).join(" · ")}${blocks}`;
}

function summaryOf({ summary: { text, editedBy }, draftSummary }: Review): string[] {
  if (!text) return [plain(draftSummary), "_Drafted from the records. Nobody has written a summary yet._"];
  return [typedText(text), editedBy ? `_Last saved by ${plain(editedBy.name)}._` : ""];
}

/** CommonMark with GitHub's tables and task lists. */
export function reviewToMarkdown(review: Review, projectUrl: string, timeZone = "UTC"): string {
  const { hold, slowest, closedAt, closedBy } = review;
  const time = (at: string) => formatTime(at, timeZone);
  const agents = review.agents.map(({ name }) => name);
  const linkTo = (label: string, path: string) => link(label, new URL(projectUrl + path).href);
  const isAttached = (id: string) =>
    hadOnlyAttachedRuns(review.figures) || review.lanes.some(({ runId, pause }) => runId === id && pause.attached);
  const runLink = ({ agent, runId }: { agent: string; runId: string }) =>
    linkTo(`${isAttached(runId) ? "Attached run" : "Run"} ${shortId(runId)} of ${agent}`, `/runs/${runId}`);
  const findingOf = ({ severity, title, message, advice, evidence }: Finding) => [
    `### ${title} (${severity})`,
    plain(message),
    // The message has already given the words of a single case.
    list(evidence.map((one) => `${runLink(one)}, ${time(one.at)}${evidence.length > 1 ? `: ${plain(one.text)}` : ""}`)),
    `**What to change:** ${plain(advice)}`,
  ];
  const leadUpOf = (leadUp: LeadUp) => {
    const advice = ruleAdviceOf(leadUp);
    return [
      plain(`${describeActivity(leadUp)} ${describeFirstSign(leadUp)}`),
      list(leadUp.signs.map((sign) => `${runLink(sign)}, ${timeWordOf(sign)} ${time(sign.at)}: ${plain(sign.text)}`)),
      advice ? `**${advice.title}.** ${plain(advice.text)} ${linkTo(advice.action, advice.path)}` : "",
      usageTableOf(leadUp),
      describeUnlistedTools(leadUp) ?? "",
    ];
  };
  const overrun = describeReportOverrun(review);
  const open = review.status === "open" ? "is open" : "has not been begun";
  const status = closedBy && closedAt ? `was closed by ${plain(closedBy.name)} on ${time(closedAt)}` : open;
  const facts = [
    `**Outcome: ${outcomeWords[review.outcome].toLowerCase()}**`,
    ...[overrun, describeAttachedRuns(review.figures)].flatMap((fact) => (fact ? plain(fact) : [])),
    plain(describePlacing(hold, agents, `on ${time(hold.requestedAt)}`)),
    plain(
      (hold.releasedAt && describeEnding(hold, `on ${time(hold.releasedAt)}`)) ??
        `The hold still stood on ${time(review.asOf)}.`,
    ),
    `${linkTo("This review", `/holds/${hold.id}/review`)} ${status}.`,
  ];
  const notes = review.notes.map(({ at, createdBy, text }) => {
    const [first, blocks] = splitItem(text);
    return `${time(at)}, ${plain(createdBy.name)}: ${first}`.trimEnd() + blocks;
  });
  const checks = review.checks.map(({ drillId, kind, agent, status, startedAt, findings }) =>
    [
      `${linkTo(`A ${nameOfKind(kind)} of ${agent}`, `/drills/${drillId}`)}, ${time(startedAt)}: ${status}`,
      ...findings.map(
        ({ title, result, message }) => `${title}: ${checkedFindingWords[result].toLowerCase()}. ${plain(message)}`,
      ),
    ].join("\n- "),
  );
  const rejections = review.rejections.map(
    (one) => `${runLink(one)}, ${time(one.at)}: ${plain(describeRejection(one))}`,
  );
  const comparisons = review.comparisons.map((one) => `${plain(one.agent)}: ${describeComparison(one)}`);
  const blocks = [
    `# Review of a pause: ${plain(describeScopeWithAgents(hold.scope, agents))}`,
    list(facts),
    ...section("Summary", summaryOf(review)),
    ...section("Before the pause", review.leadUp ? leadUpOf(review.leadUp) : []),
    ...section("Figures", [figuresOf(review)]),
    ...section(
      "What took the longest",
      slowest ? [`${runLink(slowest)} ${plain(describeSlowest(slowest, review))}`] : [],
    ),
    ...section("Findings", review.findings.length > 0 ? review.findings.flatMap(findingOf) : ["None."]),
    ...section("Rejected effects", [describeUnlistedRejections(review) ?? "", list(rejections)]),
    ...section("Earlier pauses", [list(comparisons)]),
    ...section("Notes", [list(notes)]),
    ...section("Action items", [list(review.actions.map(actionOf))]),
    ...section("Checks of the fix", [list(checks)]),
  ];
  return `${blocks.join("\n\n")}\n`;
}
