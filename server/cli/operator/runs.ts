import { InvalidArgumentError, Option } from "commander";
import { labelOption } from "@/attach/options/label";
import { type RunSort, runSorts } from "@/lib/contract/engine/codes";
import { trimmedSteps } from "@/lib/domain/engine/timeline/trim-words";
import {
  describeInBrief,
  describeRate,
  describeRunSpend,
  formatLoop,
  RATE_HEADING,
  STILL_COUNTING,
} from "@/lib/domain/engine/usage/words";
import { inOneLine } from "@/lib/domain/engine/values/readable";
import { attachedWords, describeSessionEnd, wayInName } from "@/lib/domain/engine/views/attached-words";
import { wordsOfBlocker } from "@/lib/domain/engine/views/blocker-words";
import { unfinishedStatuses } from "@/lib/domain/engine/views/dashboard";
import { wordsOfWarning } from "@/lib/domain/engine/views/warning-words";
import { adviceFor } from "@/lib/domain/engine/ways/advice";
import { formatCount, shortId } from "@/lib/domain/shared/format";
import { pairsOf } from "@/lib/domain/shared/labels";
import { type Json, type Labels, type RunSummary, runStatuses } from "@/sdk/src/protocol";
import { PausepointError } from "@/sdk/src/support/errors";
import { choiceOption, onlyOnce, wholeNumber } from "./arguments";
import { type CommonOptions, commandIn, operate, operatorCommand, type Result, type Session } from "./command";
import { whereItLooked } from "./coverage";
import { resolveRunId, spellAgent, spellLabels } from "./lookup";
import { type Piece, table, toned } from "./terminal";
import { activityOf, ageOf, markedName, statusWord } from "./words";

interface RunsOptions extends CommonOptions {
  status?: string;
  agent?: string;
  kind?: "worker" | "attached";
  label?: Labels;
  search?: string;
  inDoubt?: true;
  tool?: string;
  repeating?: true;
  sort?: RunSort;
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
  const {
    status = unfinishedStatuses,
    agent,
    kind,
    label = {},
    search,
    inDoubt,
    tool,
    repeating,
    sort,
    limit,
    cursor,
  } = options;
  const page = await api.call("listRuns", {
    status,
    agent: agent && (await spellAgent(api, agent)),
    kind,
    label: pairsOf(await spellLabels(api, label)),
    q: search,
    inDoubt: inDoubt && "true",
    tool,
    repeating: repeating && "true",
    sort,
    limit,
    cursor,
  });
  const rows = page.items.map((run) => [
    shortId(run.id),
    markedName(run.agent, run.kind === "attached"),
    statusWord(run),
    run.session ? toned("faint", "-") : formatCount(run.step),
    ageOf(run.createdAt),
    sort === "rate" ? describeRate(run)[0] : describeRunSpend(run)[0],
    activityOf(run),
  ]);
  const none = options.status ? "No runs match." : "No unfinished runs match. `--status all` includes finished ones.";
  return {
    json: page,
    lines: [
      ...(rows.length > 0
        ? table(
            [
              "RUN",
              "AGENT",
              "STATUS",
              "STEP",
              "AGE",
              sort === "rate" ? RATE_HEADING.toUpperCase() : "SPEND",
              "ACTIVITY",
            ],
            rows,
          )
        : [none, ...(await whereItLooked(session))]),
      ...(page.nextCursor
        ? [toned("faint", `There are more. Add --cursor ${page.nextCursor} for the next page.`)]
        : []),
    ],
  };
}

type Fact = [name: string, fact: Piece];

function sessionFacts(
  { status }: RunSummary,
  { key, via, lastSeenAt, endedBy }: NonNullable<RunSummary["session"]>,
): Fact[] {
  const meanings: Partial<Record<RunSummary["status"], string>> = {
    paused: attachedWords.paused,
    killed: attachedWords.kill,
    completed: describeSessionEnd(endedBy),
  };
  return [
    ["Attached", `Through ${wayInName(via)}. ${meanings[status] ?? attachedWords.whatItIs}`],
    ["Session", key],
    ["Last seen", `${ageOf(lastSeenAt)} ago`],
  ];
}

async function showRun({ api, linkTo }: Session, given: string): Promise<Result> {
  const run = await api.call("getRun", { runId: await resolveRunId(api, given) });
  // A client's token may read its own run, but not how to recover it.
  const recovery = await api.call("getRecovery", { runId: run.id }).catch((error: unknown) => {
    if (error instanceof PausepointError && error.code === "forbidden") return undefined;
    throw error;
  });
  const facts: Fact[] = [
    ["Run", run.id],
    ["Agent", run.agent],
    ["Status", statusWord(run)],
    ...(run.session ? sessionFacts(run, run.session) : [["Step", formatCount(run.step)] satisfies Fact]),
    ...run.blockers.flatMap(({ code, message }): Fact[] => [
      ["Blocker", message],
      ["", wordsOfBlocker(code).advice ?? ""],
    ]),
    // A server of version 0.1.0 sends no warnings.
    ...(run.warnings ?? []).flatMap(({ code, message }): Fact[] => [
      ["Warning", toned("warn", message)],
      ["", wordsOfWarning(code).advice],
    ]),
    ...run.doubts.map(({ message }): Fact => ["In doubt", toned("warn", message)]),
    [
      run.status === "failed" ? "Error" : "Activity",
      run.blockers.length > 0 ? "" : activityOf({ ...run, doubts: [], repeating: null }),
    ],
    ["Next", (recovery && adviceFor({ ...run, ...recovery })) ?? ""],
    [
      "At gate",
      recovery && run.heldEffects > 0
        ? `\`${commandIn(api, `reject ${shortId(run.id)}`)}\` lists what is held there.`
        : "",
    ],
    ["Repeating", run.repeating ? toned("warn", formatLoop(run.repeating)) : ""],
    ["Usage", run.isUsagePartial ? STILL_COUNTING : run.usage ? describeInBrief(run.usage) : ""],
    ["Held by", run.holdIds.map(shortId).join(", ")],
    ["Labels", pairsOf(run.labels).join(", ")],
    ["Trace", run.traceId ?? ""],
    ["Started", `${ageOf(run.createdAt)} ago, by ${run.startedBy.name}`],
    [
      "Trimmed",
      recovery?.trimmed ? `${trimmedSteps(recovery.trimmed)}, up to ${ageOf(recovery.trimmed.before)} ago` : "",
    ],
    ["Result", run.status === "completed" && !run.session ? inOneLine((run.result ?? null) as Json) : ""],
    ["Page", linkTo(`/runs/${run.id}`)],
  ];
  const lines = facts.filter(([, fact]) => fact !== "").map(([name, fact]) => [toned("faint", name.padEnd(10)), fact]);
  return { json: run, lines };
}

export const runsCommand = operatorCommand("runs", [
  "--agent refunds",
  "--status failed,killed",
  "--sort rate",
  "3f2a9c1e",
])
  .description("list runs, newest first, or show one")
  .argument("[run]", "a run's id, or its first 8 characters")
  .option("--status <statuses>", 'statuses with commas between, or "all" (default: the unfinished ones)', addStatuses)
  .option("--agent <name>", "only the runs of this agent", onlyOnce)
  .addOption(
    new Option("--kind <kind>", "only the runs on workers, or only the attached").choices(["worker", "attached"]),
  )
  .addOption(labelOption("only the runs that have this label"))
  .option("--search <text>", "only the runs with this in their id, agent, labels or progress note")
  .option("--in-doubt", "only the runs whose stop is in doubt")
  .option("--tool <name>", "only the runs that have used this effect, call or model", onlyOnce)
  .option("--repeating", "only the runs that are repeating themselves")
  .addOption(choiceOption("--sort <order>", "newest first, or by spend in all, or by rate of spend", runSorts))
  .option("--limit <count>", "how many runs to list, up to 1000", wholeNumber, 50)
  .option("--cursor <cursor>", "go on from an earlier page")
  .action((run: string | undefined, options: RunsOptions) =>
    operate(options, (session) => (run === undefined ? listRuns(session, options) : showRun(session, run))),
  );
