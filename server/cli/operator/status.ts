import type { AgentView } from "@/lib/contract/engine/fleet";
import { describeAttachedShare, describeWaitingRepeats } from "@/lib/domain/engine/views/attached-words";
import { isOnlyAttached, needsWorker } from "@/lib/domain/engine/views/dashboard";
import { formatCount, plural, shortId } from "@/lib/domain/shared/format";
import type { RunStatus } from "@/sdk/src/protocol";
import { type CommonOptions, operate, operatorCommand, type Result, type Session } from "./command";
import { coverageOf, describeCoverage, partLines } from "./coverage";
import { everyRun, listAgents, standingHolds } from "./lookup";
import { type Line, type Piece, table, toned } from "./terminal";
import { holdLines, markedName, runLines, section } from "./words";

const shown = ["running", "queued", "pausing", "paused", "resuming", "blocked"] as const satisfies RunStatus[];

function doubtNote(status: RunStatus, pausedInDoubt: number): string {
  return status === "paused" && pausedInDoubt > 0 ? ` (${formatCount(pausedInDoubt)} in doubt)` : "";
}

function workersOf(agent: AgentView): Piece {
  if (agent.workers > 0) return formatCount(agent.workers);
  return isOnlyAttached(agent) && !needsWorker(agent.runs, agent.attachedRuns)
    ? toned("faint", "-")
    : toned("warn", "none");
}

function agentLines(agents: AgentView[]): Line[] {
  const rows = agents.map((agent) => [
    markedName(agent.name, agent.attached),
    workersOf(agent),
    ...shown.map((status) => {
      const count = agent.runs[status];
      return count ? `${formatCount(count)}${doubtNote(status, agent.pausedInDoubt)}` : toned("faint", "-");
    }),
  ]);
  return table(["AGENT", "WORKERS", ...shown.map((status) => status.toUpperCase())], rows);
}

async function status(session: Session): Promise<Result> {
  const { api, linkTo } = session;
  const [coverage, agents, holds, allWorkers, stuck, inDoubtPage, repeatingPage] = await Promise.all([
    coverageOf(session),
    listAgents(api),
    standingHolds(api),
    api.call("listWorkers", {}),
    api.call("listRuns", { status: "pausing,blocked", limit: 10 }),
    api.call("listRuns", { status: "paused", inDoubt: "true", limit: 10 }),
    api.call("listRuns", { status: "running", repeating: "true", limit: 10 }),
  ]);
  const workers = allWorkers.items.filter((worker) => worker.status === "connected");
  const countOf = (status: RunStatus): number => agents.reduce((sum, { runs }) => sum + (runs[status] ?? 0), 0);
  const pausedInDoubt = agents.reduce((sum, agent) => sum + agent.pausedInDoubt, 0);
  // A server of version 0.1.0 sends no `attachedRuns`.
  const attachedOf = (status: RunStatus) => agents.reduce((sum, agent) => sum + (agent.attachedRuns?.[status] ?? 0), 0);
  const attachedShare = describeAttachedShare(attachedOf("paused"), countOf("paused"));
  const atWork = attachedOf("running") > 0 ? await everyRun(api, { kind: "attached", status: "running" }) : [];
  // A server of version 0.1.0 ignores that filter.
  const repeating = repeatingPage.items.filter((run) => run.repeating);
  const tally = shown
    .filter(countOf)
    .map((status) => `${formatCount(countOf(status))} ${status}${doubtNote(status, pausedInDoubt)}`);
  const headline = [
    ...(coverage ? [`Project ${coverage.project}`] : []),
    tally.join(", ") || "No unfinished runs",
    plural(workers.length, "worker"),
    plural(holds.length, "hold"),
  ];
  return {
    json: {
      project: coverage?.project,
      counts: Object.fromEntries(shown.map((status) => [status, countOf(status)])),
      pausedInDoubt,
      pausedAttached: attachedOf("paused"),
      agents,
      workers,
      holds,
    },
    lines: [
      toned("strong", headline.join(" · ")),
      ...(attachedShare ? [`${plural(countOf("paused"), "run is", "runs are")} paused. ${attachedShare}`] : []),
      ...section(agents.length > 0 ? agentLines(agents) : [`No agent has connected yet. See ${linkTo("/connect")}.`]),
      ...section(holdLines(holds)),
      ...holds.flatMap((hold) =>
        section(partLines(hold), `Hold ${shortId(hold.id)} is counted in the projects that you can see`),
      ),
      ...section(runLines(stuck.items, countOf("pausing") + countOf("blocked")), "Pausing or blocked"),
      ...section(runLines(inDoubtPage.items, pausedInDoubt), "Paused, in doubt"),
      ...section(runLines(repeating), "Repeating"),
      ...section(runLines(atWork.filter(describeWaitingRepeats)), "Waiting for a verdict"),
      ...section(
        coverage?.others.length ? [toned("faint", `${describeCoverage(coverage)} Choose another with --project.`)] : [],
      ),
    ],
  };
}

export const statusCommand = operatorCommand("status", ["", "--json"])
  .description("show the fleet: runs by agent, workers, holds and what is stuck")
  .action((options: CommonOptions) => operate(options, status));
