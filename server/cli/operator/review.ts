import type { HoldOutcome } from "@/lib/contract/assurance/codes";
import type { LeadUp } from "@/lib/contract/assurance/lead-up";
import type { Finding } from "@/lib/contract/assurance/report";
import type { FixCheck, Review } from "@/lib/contract/assurance/reviews";
import { nameOfKind } from "@/lib/domain/assurance/drills/view";
import { draftSummary } from "@/lib/domain/assurance/reviews/draft-summary";
import { checkedFindingWords } from "@/lib/domain/assurance/reviews/fix-check";
import {
  describeActivity,
  describeFirstSign,
  describeUnlistedTools,
  ruleAdviceOf,
  timeWordOf,
  usageHeadings,
  usageRowsOf,
} from "@/lib/domain/assurance/reviews/lead-up/words";
import {
  describeAttachedRuns,
  describeEffects,
  describeRejection,
  describeReportOverrun,
  describeResume,
  describeRuns,
  describeSlowest,
  describeTotalTime,
  describeUnlistedRejections,
  describeWorkLost,
  timingOfReport,
} from "@/lib/domain/assurance/reviews/words";
import { totalOf } from "@/lib/domain/engine/model/budget";
import { describeScope } from "@/lib/domain/engine/model/scope";
import { describeEnding, describePlacing } from "@/lib/domain/engine/views/hold-story";
import { formatDuration, shortId } from "@/lib/domain/shared/format";
import { PausepointError } from "@/sdk/src/support/errors";
import type { Api } from "@/server/shared/api-client";
import { type CommonOptions, commandIn, operate, operatorCommand, type Result, type Session } from "./command";
import { coverageOf, lookedOnlyIn } from "./coverage";
import { curveLines } from "./curve";
import { pagesOf, resolveHoldId } from "./lookup";
import { type Line, type Tone, table, toned } from "./terminal";
import { ageOf, localTime, section } from "./words";

const tones: Record<HoldOutcome, Tone> = {
  failed: "bad",
  overdue: "bad",
  pausing: "warn",
  warnings: "warn",
  clean: "good",
};

async function latestHoldId(api: Api): Promise<string> {
  for await (const holds of pagesOf(api, "listHolds", { limit: 10 })) {
    const hold = holds.find(({ source }) => source !== "drill");
    if (hold) return hold.id;
  }
  throw new PausepointError("not_found", "Nobody has paused anything yet. To review a drill's hold, give its id.");
}

function factLines(report: Review): Line[] {
  const { hold, figures, slowest, agents } = report;
  const overrun = describeReportOverrun(report);
  const budget = overrun ? "over budget" : `of ${formatDuration(totalOf(timingOfReport(report).budget))} allowed`;
  const names = agents.map(({ name }) => name);
  const ending = hold.releasedAt && describeEnding(hold, `on ${localTime(hold.releasedAt)}`);
  const facts = [
    overrun && ["Overdue", overrun],
    ["Paused", describePlacing(hold, names, `on ${localTime(hold.requestedAt)}`)],
    ["Ended", ending ?? `The hold still stands, after ${ageOf(hold.createdAt)}.`],
    ["Time to stop", describeTotalTime(figures, budget)],
    ["Runs", describeRuns(figures)],
    figures.runs.attached > 0 && ["Attached", describeAttachedRuns(figures)],
    slowest && ["Slowest", `Run ${shortId(slowest.runId)} of ${slowest.agent} ${describeSlowest(slowest, report)}`],
    figures.heldMs !== null && ["Time held", formatDuration(figures.heldMs)],
    ["Work lost", describeWorkLost(figures)],
    ["Effects", describeEffects(figures)],
    ["Resume", describeResume(figures)],
  ];
  return facts.flatMap((fact) => (fact ? [[toned("faint", `${fact[0]}`.padEnd(14)), `${fact[1]}`]] : []));
}

function indented(text: string): string[] {
  return text.split("\n").map((line) => `  ${line}`);
}

function leadUpLines(leadUp: LeadUp, { linkTo }: Session): Line[] {
  const advice = ruleAdviceOf(leadUp);
  const unlisted = describeUnlistedTools(leadUp);
  const rows = usageRowsOf(leadUp).map(({ agent, tool, cells }) => [agent, tool ?? "(in all)", ...cells]);
  return [
    `  ${describeActivity(leadUp)}`,
    `  ${describeFirstSign(leadUp)}`,
    ...leadUp.signs.map(
      (sign) =>
        `    Run ${shortId(sign.runId)} of ${sign.agent}, ${timeWordOf(sign)} ${localTime(sign.at)}: ${sign.text}`,
    ),
    ...(advice ? [`  ${advice.text}`, [`  ${advice.action}: `, linkTo(advice.path)]] : []),
    ...section(
      table(
        ["Agent", "Tool", ...usageHeadings].map((heading) => heading.toUpperCase()),
        rows,
        "  ",
      ),
    ),
    ...(unlisted ? [`  ${unlisted}`] : []),
  ];
}

function findingLines({ severity, title, message, advice, evidence }: Finding): Line[] {
  const cases = evidence.map(({ runId, agent, text }) => [shortId(runId), agent, text]);
  return [
    "",
    toned(severity === "failure" ? "bad" : "warn", `${title} (${severity})`),
    `  ${message}`,
    ...table([], cases, "    "),
    `  What to change: ${advice}`,
  ];
}

/** An older server lists no rejections. */
function rejectionLines(report: Review): Line[] {
  const rows = (report.rejections ?? []).map((one) => [shortId(one.runId), one.agent, describeRejection(one)]);
  const more = rows.length > 0 && describeUnlistedRejections(report);
  return section([...(more ? [`  ${more}`] : []), ...table([], rows, "  ")], "Rejected effects");
}

function fixCheckLines({ kind, agent, status, findings }: FixCheck): Line[] {
  const rows = findings.map(({ title, result, message }) => [checkedFindingWords[result], title, message]);
  return [`  A ${nameOfKind(kind)} of ${agent}: ${status}`, ...table([], rows, "    ")];
}

/** A review is of one project's part of a hold, so it must not pass for the whole of a hold on all projects. */
async function otherPartLines({ api, project }: Session, holdId: string): Promise<Line[]> {
  const { parts = [] } = await api.call("getHold", { holdId });
  const others = parts.filter((part) => part.project !== project());
  const commands = others.map((part) => `  ${commandIn(api.in(part.project), `review ${shortId(holdId)}`)}`);
  return section(commands, "Each other project has a review of its own");
}

async function review(session: Session, given: string | undefined): Promise<Result> {
  const { api, linkTo } = session;
  const holdId = given === undefined ? await latestHoldId(api) : await resolveHoldId(api, given);
  const found = await api.call("getReview", { holdId });
  const { hold, outcome, findings, summary, actions } = found;
  const followUps = actions.map(
    ({ doneAt, text, owner }) => `  [${doneAt ? "x" : " "}] ${text}${owner ? ` (${owner})` : ""}`,
  );
  const isPart = "allProjects" in hold.scope;
  const coverage = isPart ? undefined : await coverageOf(session);
  const project = isPart ? session.project() : coverage?.project;
  const covered = `${describeScope(hold.scope)}${project ? ` · ${isPart ? "the part in" : "project"} ${project} only` : ""}`;
  return {
    json: { ...found, project },
    lines: [
      [toned("strong", `Hold ${shortId(hold.id)} · ${covered} · `), toned(tones[outcome], outcome)],
      ...factLines(found),
      ...section(
        indented(summary.text || draftSummary(found)),
        summary.text ? "Summary" : "Summary, drafted from the records",
      ),
      ...section(found.leadUp ? leadUpLines(found.leadUp, session) : [], "Before the pause"),
      // A server of version 0.1.0 gives no curve.
      ...section(found.curve ? curveLines(found.curve) : [], "Runs still going"),
      ...(findings.length > 0 ? findings.flatMap(findingLines) : ["", "No findings."]),
      ...rejectionLines(found),
      ...section(
        found.notes.flatMap(({ at, createdBy, text }) => indented(`${localTime(at)}, ${createdBy.name}: ${text}`)),
        "Notes",
      ),
      ...section(followUps, "Action items"),
      ...section(found.checks.flatMap(fixCheckLines), "Checks of the fix"),
      ...(isPart ? await otherPartLines(session, hold.id) : section(lookedOnlyIn(coverage))),
      ...section([linkTo(`/holds/${hold.id}/review`)]),
    ],
  };
}

export const reviewCommand = operatorCommand("review", ["", "9b1d44e0 --json"])
  .description("show what happened under a hold, and what to change")
  .argument("[hold]", "a hold's id, or its first 8 characters (default: the latest that is not a drill's)")
  .action((hold: string | undefined, options: CommonOptions) => operate(options, (session) => review(session, hold)));
