import type { HoldOutcome } from "@/lib/contract/assurance/codes";
import type { Finding } from "@/lib/contract/assurance/report";
import type { FixCheck, Review } from "@/lib/contract/assurance/reviews";
import { nameOfKind } from "@/lib/domain/assurance/drills/view";
import { checkedFindingWords } from "@/lib/domain/assurance/reviews/fix-check";
import { describeReportOverrun, timingOfReport } from "@/lib/domain/assurance/reviews/words";
import { totalOf } from "@/lib/domain/engine/model/budget";
import { describeScope } from "@/lib/domain/engine/model/scope";
import { describePlacer } from "@/lib/domain/engine/views/hold-words";
import { formatDuration, plural, shortId } from "@/lib/domain/shared/format";
import { PausepointError } from "@/sdk/src/support/errors";
import type { Api } from "@/server/shared/api-client";
import { type CommonOptions, operate, operatorCommand, type Result, type Session } from "./command";
import { curveLines } from "./curve";
import { pagesOf, resolveHoldId } from "./lookup";
import { type Line, type Tone, table, toned } from "./terminal";
import { ageOf, section } from "./words";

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
  const { hold, figures, slowest } = report;
  const overrun = describeReportOverrun(report);
  const budget = overrun ? "over budget" : `of a budget of ${formatDuration(totalOf(timingOfReport(report).budget))}`;
  const { runs, effects, resume } = figures;
  const tally = (counts: Record<string, number>): string =>
    Object.entries(counts)
      .flatMap(([word, count]) => (count > 0 ? `${count} ${word}` : []))
      .join(", ") || "none";
  const { succeeded, failed, interrupted, waiting, held } = resume;
  const took = figures.totalMs === null ? `${runs.pausing} still pausing` : formatDuration(figures.totalMs);
  const facts = [
    overrun && ["Over", overrun],
    ["Placed", `${ageOf(hold.createdAt)} ago, by ${describePlacer(hold)}${hold.reason ? `: ${hold.reason}` : ""}`],
    ["Pause", `${plural(runs.total, "run")}: ${took}, ${budget}`],
    runs.inDoubt > 0 && ["In doubt", plural(runs.inDoubt, "run")],
    slowest && ["Slowest", `${shortId(slowest.runId)} (${slowest.agent}), mostly in its ${slowest.phase} phase`],
    ["Held for", figures.heldMs === null ? "the hold still stands" : formatDuration(figures.heldMs)],
    ["Work lost", `${formatDuration(figures.workLostMs)}, ${plural(figures.abortedCalls, "call")} aborted`],
    ["Effects", tally(effects)],
    ["Resumes", tally({ succeeded, failed, interrupted, waiting, "still held": held })],
  ];
  return facts.flatMap((fact) => (fact ? [[toned("faint", `${fact[0]}`.padEnd(11)), `${fact[1]}`]] : []));
}

function findingLines({ severity, title, message, advice, evidence }: Finding): Line[] {
  const cases = evidence.map(({ runId, agent, text }) => [shortId(runId), agent, text]);
  return [
    "",
    toned(severity === "failure" ? "bad" : "warn", `${title} (${severity})`),
    `  ${message}`,
    ...table([], cases, "    "),
    `  Change: ${advice}`,
  ];
}

function fixCheckLines({ kind, agent, status, findings }: FixCheck): Line[] {
  const rows = findings.map(({ title, result, message }) => [checkedFindingWords[result], title, message]);
  return [`  A ${nameOfKind(kind)} of ${agent}: ${status}`, ...table([], rows, "    ")];
}

async function review({ api, url }: Session, given: string | undefined): Promise<Result> {
  const holdId = given === undefined ? await latestHoldId(api) : await resolveHoldId(api, given);
  const found = await api.call("getReview", { holdId });
  const { hold, outcome, findings, summary, actions } = found;
  const followUps = actions.map(
    ({ doneAt, text, owner }) => `  [${doneAt ? "x" : " "}] ${text}${owner ? ` (${owner})` : ""}`,
  );
  return {
    json: found,
    lines: [
      [toned("strong", `Hold ${shortId(hold.id)} · ${describeScope(hold.scope)} · `), toned(tones[outcome], outcome)],
      ...factLines(found),
      // A server of version 0.1.0 gives no curve.
      ...section(found.curve ? curveLines(found.curve) : [], "Runs still going"),
      ...(findings.length > 0 ? findings.flatMap(findingLines) : ["", "No findings."]),
      ...section(summary.text ? summary.text.split("\n").map((line) => `  ${line}`) : [], "Summary"),
      ...section(followUps, "Actions"),
      ...section(found.checks.flatMap(fixCheckLines), "Checks of the fix"),
      ...section([`${url}/holds/${hold.id}/review`]),
    ],
  };
}

export const reviewCommand = operatorCommand("review", ["", "9b1d44e0 --json"])
  .description("show what happened under a hold, and what to change")
  .argument("[hold]", "a hold's id, or its first 8 characters (default: the latest that is not a drill's)")
  .action((hold: string | undefined, options: CommonOptions) => operate(options, (session) => review(session, hold)));
