import { setTimeout } from "node:timers/promises";
import type { Drill, DrillCheck } from "@/lib/contract/assurance/drills";
import { nameOfKind } from "@/lib/domain/assurance/drills/view";
import { spellingOf } from "@/lib/domain/shared/spelling";
import {
  type CommonOptions,
  commandIn,
  operate,
  operatorCommand,
  type Result,
  type Session,
  usageError,
} from "./command";
import { type DrillFlags, drillFieldsOf, withDrillFlags } from "./drill-flags";
import { listAgents } from "./lookup";
import { type Line, type Tone, table, toned } from "./terminal";
import { section } from "./words";

const POLL_MS = 300;

interface DrillCommandOptions extends CommonOptions, DrillFlags {
  reason?: string;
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

async function runDrill(session: Session, typedAgent: string, options: DrillCommandOptions): Promise<Result> {
  const { api, linkTo, progress } = session;
  const { kind, reason } = options;
  const agents = await listAgents(api);
  const names = agents.map(({ name }) => name);
  const agent = spellingOf(typedAgent, names) ?? typedAgent;
  // A live drill pauses real work, so it is never chosen for the operator.
  if (kind !== "live" && agents.some(({ name, attached, version }) => name === agent && attached && version === null))
    throw usageError(
      `Only a live drill can test an attached agent, and it pauses real runs. Run \`${commandIn(api, `drill ${agent} --kind live`)}\`.`,
    );
  let drill = await api.call("startDrill", { agent, reason, ...drillFieldsOf(options) });
  const page = linkTo(`/drills/${drill.id}`);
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

export const drillCommand = withDrillFlags(operatorCommand("drill", ["refunds", "refunds --kind restore && ./deploy"]))
  .summary("pause and resume an agent on purpose, with checks")
  .description("run a drill and wait for it; exit 1 unless it passes")
  .argument("<agent>", "the agent's name")
  .option("--reason <text>", "why, for the record")
  .action((agent: string, options: DrillCommandOptions) =>
    operate(options, (session) => runDrill(session, agent, options)),
  );
