import { setTimeout } from "node:timers/promises";
import { type DrillKind, drillKinds } from "@/lib/contract/assurance/codes";
import type { Drill, DrillCheck, DrillOptions } from "@/lib/contract/assurance/drills";
import { nameOfKind } from "@/lib/domain/assurance/drills/view";
import { choiceOption, durationMs, labelPair, wholeNumber } from "./arguments";
import { type CommonOptions, operate, operatorCommand, type Result, type Session } from "./command";
import { spellAgent } from "./lookup";
import { type Line, type Tone, table, toned } from "./terminal";
import { section } from "./words";

const POLL_MS = 300;

interface DrillCommandOptions extends CommonOptions {
  kind: DrillKind;
  reason?: string;
  sampleSize?: number;
  hold?: number;
  outlastLeases?: boolean;
  excludeLabel?: DrillOptions["excludeLabels"];
}

const tones: Record<DrillCheck["status"] | Drill["status"], Tone> = {
  passed: "good",
  failed: "bad",
  missed: "bad",
  inconclusive: "warn",
  running: "warn",
  pending: "faint",
  skipped: "faint",
};

function checkLines(checks: DrillCheck[]): Line[] {
  const rows = checks.map(({ status, title, message }) => [toned(tones[status], status), title, message]);
  return table([], rows, "  ");
}

function addExclusion(pair: string, earlier: DrillOptions["excludeLabels"] = []): DrillOptions["excludeLabels"] {
  return [...earlier, labelPair(pair)];
}

async function runDrill(session: Session, typedAgent: string, options: DrillCommandOptions): Promise<Result> {
  const { api, url, progress } = session;
  const { kind, reason, sampleSize, hold: holdMs, outlastLeases, excludeLabel: excludeLabels } = options;
  const agent = await spellAgent(api, typedAgent);
  let drill = await api.call("startDrill", {
    agent,
    kind,
    reason,
    sampleSize,
    holdMs,
    outlastLeases,
    excludeLabels,
  });
  const page = `${url}/drills/${drill.id}`;
  const name = `The ${nameOfKind(kind)} of ${agent}`;
  session.sayIfCutShort(`The drill goes on, and releases its hold by itself: ${page}`);
  while (drill.status === "running") {
    const stage = `${name}: ${drill.stage}`;
    progress.show([toned("warn", stage), ...checkLines(drill.checks)], stage);
    await setTimeout(POLL_MS);
    drill = await api.call("getDrill", { drillId: drill.id });
  }
  const { status, summary, checks, outages } = drill;
  const advice = checks.flatMap((check) => (check.advice ? [`  ${check.title}: ${check.advice}`] : []));
  return {
    json: drill,
    lines: [
      toned(tones[status], `${name}: ${status}${outages.length > 0 ? ", with an outage during it" : ""}`),
      ...(summary ? [summary] : []),
      ...section(checkLines(checks)),
      ...section(advice, "What to change"),
      ...section([page]),
    ],
    isNo: status !== "passed",
  };
}

export const drillCommand = operatorCommand("drill", ["refunds", "refunds --kind restore && ./deploy"])
  .summary("pause and resume an agent on purpose, with checks")
  .description("run a drill and wait for it; exit 1 unless it passes")
  .argument("<agent>", "the agent's name")
  .addOption(
    choiceOption(
      "--kind <kind>",
      "synthetic pauses a run that it starts from the agent's drill input; live pauses real runs; restore is a dry resume, which only loads stored checkpoints",
      drillKinds,
    ).default("synthetic"),
  )
  .option("--reason <text>", "why, for the record")
  .option("--sample-size <runs>", "the most runs that a live drill or a dry resume tests", wholeNumber)
  .option("--hold <duration>", "how long the runs stay paused, such as 5s", durationMs)
  .option("--outlast-leases", "keep a synthetic drill's run paused for longer than its leases last")
  .option("--exclude-label <name=value>", "leave these runs out of a live drill; repeat it for several", addExclusion)
  .action((agent: string, options: DrillCommandOptions) =>
    operate(options, (session) => runDrill(session, agent, options)),
  );
