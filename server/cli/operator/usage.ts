import { usageMeasures } from "@/lib/contract/engine/codes";
import type { UsageFigures, UsageReport } from "@/lib/contract/engine/usage";
import {
  describeUnpriced,
  formatMeasure,
  measureNames,
  OTHER_TOOLS,
  STILL_COUNTING,
  toolKindNames,
} from "@/lib/domain/engine/usage/words";
import { formatList } from "@/lib/domain/shared/format";
import type { Usage } from "@/sdk/src/protocol";
import { choiceOption, onlyOnce, wholeNumber } from "./arguments";
import {
  type CommonOptions,
  commandIn,
  operate,
  operatorCommand,
  type Result,
  type Session,
  usageError,
} from "./command";
import { requireAgent, resolveRunId } from "./lookup";
import { type Line, table, toned } from "./terminal";
import { ageOf, section } from "./words";

interface UsageOptions extends CommonOptions {
  by?: "agent" | "tool";
  agent?: string;
  total?: true;
  limit?: number;
}

const headings = usageMeasures.map((measure) => measureNames[measure].toUpperCase());
const cellsOf = (usage: Usage): string[] => usageMeasures.map((measure) => formatMeasure(usage, measure));

function sumLines({ lastHour, total, behindSince }: UsageFigures & Pick<UsageReport, "behindSince">): Line[] {
  const behind = behindSince && `The server is ${STILL_COUNTING}, and has come as far as ${ageOf(behindSince)} ago.`;
  return [
    ...table(
      ["", ...headings],
      [
        ["Last hour", ...cellsOf(lastHour)],
        ["In all", ...cellsOf(total)],
      ],
    ),
    ...[describeUnpriced(total), behind].flatMap((note) => (note ? toned("warn", note) : [])),
  ];
}

async function showRun({ api }: Session, given: string, { by, agent, total, limit }: UsageOptions): Promise<Result> {
  if (by || agent || total || limit) throw usageError("--by, --agent, --total and --limit do not go with a run.");
  const found = await api.call("getRunUsage", { runId: await resolveRunId(api, given) });
  const partial = `No data yet. This run began before the upgrade, and the server is ${STILL_COUNTING} its usage.`;
  return { json: found, lines: found.isUsagePartial ? [partial] : sumLines(found) };
}

async function showParts({ api }: Session, options: UsageOptions): Promise<Result> {
  const { by = options.agent ? "tool" : "agent", total, limit } = options;
  const agent = options.agent && (await requireAgent(api, options.agent));
  const report = await api.call("getUsage", { by, agent, limit });
  const rows = report.items.map((item) => [
    ...(item.kind ? [item.name ?? OTHER_TOOLS, toolKindNames[item.kind]] : [item.agent ?? ""]),
    ...cellsOf(total ? item.total : item.lastHour),
  ]);
  const parts = [
    ...table([...(by === "agent" ? ["AGENT"] : ["NAME", "KIND"]), ...headings], rows),
    ...(report.hasMore ? [toned("faint", "There are more. Raise --limit to see them.")] : []),
  ];
  const { unpricedModels } = report;
  const advice = `No price is set for ${formatList(unpricedModels, 5)}. See \`${commandIn(api, "prices")}\`.`;
  return {
    json: report,
    lines: [
      ...sumLines(report),
      ...(unpricedModels.length > 0 ? [toned("warn", advice)] : []),
      ...(rows.length > 0 ? section(parts, `By ${by}, ${total ? "in all" : "in the last hour"}`) : []),
    ],
  };
}

export const usageCommand = operatorCommand("usage", ["", "--by tool", "--agent refunds --total", "3f2a9c1e"])
  .description("show tokens, cost, calls, effects and errors, by agent or by tool, or for one run")
  .argument("[run]", "a run's id, or its first 8 characters")
  .addOption(choiceOption("--by <what>", "what to list (default: agent, or tool with --agent)", ["agent", "tool"]))
  .option("--agent <name>", "only what this agent has used", onlyOnce)
  .option("--total", "list the totals, and not the last hour")
  .option("--limit <count>", "how many to list, up to 200 (default: 50)", wholeNumber)
  .action((run: string | undefined, options: UsageOptions) =>
    operate(options, (session) => (run === undefined ? showParts(session, options) : showRun(session, run, options))),
  );
