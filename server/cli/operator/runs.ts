import { InvalidArgumentError } from "commander";
import { trimmedSteps } from "@/lib/domain/engine/timeline/trim-words";
import { unfinishedStatuses } from "@/lib/domain/engine/views/dashboard";
import { adviceFor } from "@/lib/domain/engine/ways/advice";
import { formatCount, shortId } from "@/lib/domain/shared/format";
import { pairsOf } from "@/lib/domain/shared/labels";
import { type Labels, runStatuses } from "@/sdk/src/protocol";
import { PausepointError } from "@/sdk/src/support/errors";
import { labelOption, onlyOnce, wholeNumber } from "./arguments";
import { type CommonOptions, operate, operatorCommand, type Result, type Session } from "./command";
import { whereItLooked } from "./coverage";
import { resolveRunId, spellAgent, spellLabels } from "./lookup";
import { type Piece, table, toned } from "./terminal";
import { activityOf, ageOf, statusWord } from "./words";

interface RunsOptions extends CommonOptions {
  status?: string;
  agent?: string;
  label?: Labels;
  search?: string;
  inDoubt?: true;
  limit: number;
  cursor?: string;
}

function addStatuses(typed: string, earlier: string | undefined): string {
  const text = typed.toLowerCase().replaceAll(" ", "");
  const given = text === "all" ? [...runStatuses] : text.split(",");
  if (!given.every((status) => runStatuses.some((known) => known === status))) {
    throw new InvalidArgumentError(`Choose from ${runStatuses.join(", ")}, or write "all".`);
  }
  return [earlier ?? [], given].flat().join(",");
}

async function listRuns(session: Session, options: RunsOptions): Promise<Result> {
  const { api } = session;
  const { status = unfinishedStatuses, agent, label = {}, search, inDoubt, limit, cursor } = options;
  const page = await api.call("listRuns", {
    status,
    agent: agent && (await spellAgent(api, agent)),
    label: pairsOf(await spellLabels(api, label)),
    q: search,
    inDoubt: inDoubt && "true",
    limit,
    cursor,
  });
  const rows = page.items.map((run) => [
    shortId(run.id),
    run.agent,
    statusWord(run),
    formatCount(run.step),
    ageOf(run.createdAt),
    activityOf(run),
  ]);
  const none = options.status ? "No runs match." : "No unfinished runs match. `--status all` includes finished ones.";
  return {
    json: page,
    lines: [
      ...(rows.length > 0
        ? table(["RUN", "AGENT", "STATUS", "STEP", "AGE", "ACTIVITY"], rows)
        : [none, ...(await whereItLooked(session))]),
      ...(page.nextCursor
        ? [toned("faint", `There are more. Add --cursor ${page.nextCursor} for the next page.`)]
        : []),
    ],
  };
}

async function showRun({ api, linkTo }: Session, given: string): Promise<Result> {
  const run = await api.call("getRun", { runId: await resolveRunId(api, given) });
  // A client's token may read its own run, but not how to recover it.
  const recovery = await api.call("getRecovery", { runId: run.id }).catch((error: unknown) => {
    if (error instanceof PausepointError && error.code === "forbidden") return undefined;
    throw error;
  });
  const facts: [string, Piece][] = [
    ["Run", run.id],
    ["Agent", run.agent],
    ["Status", statusWord(run)],
    ["Step", formatCount(run.step)],
    ...run.blockers.map(({ message }): [string, Piece] => ["Blocker", message]),
    // A server of version 0.1.0 sends no warnings.
    ...(run.warnings ?? []).map(({ message }): [string, Piece] => ["Warning", toned("warn", message)]),
    ...run.doubts.map(({ message }): [string, Piece] => ["In doubt", toned("warn", message)]),
    [run.status === "failed" ? "Error" : "Activity", run.blockers.length > 0 ? "" : activityOf({ ...run, doubts: [] })],
    ["Next", (recovery && adviceFor({ ...run, ...recovery })) ?? ""],
    ["Held by", run.holdIds.map(shortId).join(", ")],
    ["Labels", pairsOf(run.labels).join(", ")],
    ["Trace", run.traceId ?? ""],
    ["Started", `${ageOf(run.createdAt)} ago, by ${run.startedBy.name}`],
    [
      "Trimmed",
      recovery?.trimmed ? `${trimmedSteps(recovery.trimmed)}, up to ${ageOf(recovery.trimmed.before)} ago` : "",
    ],
    ["Result", run.status === "completed" ? JSON.stringify(run.result ?? null) : ""],
    ["Page", linkTo(`/runs/${run.id}`)],
  ];
  const lines = facts.filter(([, fact]) => fact !== "").map(([name, fact]) => [toned("faint", name.padEnd(10)), fact]);
  return { json: run, lines };
}

export const runsCommand = operatorCommand("runs", ["--agent refunds", "--status failed,killed", "3f2a9c1e"])
  .description("list runs, newest first, or show one")
  .argument("[run]", "a run's id, or its first 8 characters")
  .option("--status <statuses>", 'statuses with commas between, or "all" (default: the unfinished ones)', addStatuses)
  .option("--agent <name>", "only the runs of this agent", onlyOnce)
  .addOption(labelOption("only the runs that have this label"))
  .option("--search <text>", "only the runs with this in their id, agent, labels or progress note")
  .option("--in-doubt", "only the runs whose stop is in doubt")
  .option("--limit <count>", "how many runs to list, up to 1000", wholeNumber, 50)
  .option("--cursor <cursor>", "go on from an earlier page")
  .action((run: string | undefined, options: RunsOptions) =>
    operate(options, (session) => (run === undefined ? listRuns(session, options) : showRun(session, run))),
  );
