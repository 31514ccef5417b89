import { InvalidArgumentError } from "commander";
import type { LeftOut, SchedulePlan } from "@/lib/contract/assurance/drill-schedules";
import type { InputOf } from "@/lib/contract/operations";
import type { Blackout } from "@/lib/contract/shared/timing";
import { nameOfKind } from "@/lib/domain/assurance/drills/view";
import { plural } from "@/lib/domain/shared/format";
import { spellingOf } from "@/lib/domain/shared/spelling";
import { blackoutsInWords } from "@/lib/domain/shared/timing-words";
import { choiceOption, durationMs } from "./arguments";
import { type CommonOptions, operate, operatorCommand, type Result, type Session, usageError } from "./command";
import { type DrillFlags, drillFieldsOf, withDrillFlags } from "./drill-flags";
import { dayAndTime, localZone } from "./local-time";
import { listAgents } from "./lookup";
import { canAsk, confirm, type Line, table, tell, toned } from "./terminal";
import { parseBlackout } from "./typed-blackout";
import { section } from "./words";

interface ScheduleOptions extends CommonOptions, DrillFlags {
  unscheduled?: true;
  every: "month" | "week" | "day";
  on?: string;
  at?: string;
  timeZone?: string;
  gap?: number;
  blackout?: Blackout[];
  dryRun?: boolean;
  yes?: boolean;
}

type Request = InputOf<"createSchedules">;

function cadenceOf({ every, on, at: time }: ScheduleOptions): Request["cadence"] {
  if (on === undefined) return { every, time };
  if (every === "week") return { every, weekday: on, time };
  if (every === "day") throw usageError("--on is for --every month and --every week.");
  const [, day] = /^(\d\d?)(?:st|nd|rd|th)?$/i.exec(on.trim()) ?? [];
  if (!day)
    throw usageError("With --every month, --on is a day of the month, such as 15. For a weekday, add --every week.");
  return { every, day: Number(day), time };
}

function wholeMinutes(text: string): number {
  const minutes = durationMs(text) / 60_000;
  if (!Number.isInteger(minutes)) throw new InvalidArgumentError("Write whole minutes, such as 15m or 2h.");
  return minutes;
}

type Planned = Omit<SchedulePlan["items"][number], "isMoved"> & { isMoved?: boolean };

function planLines({ items, leftOut }: { items: Planned[]; leftOut: LeftOut[] }): Line[] {
  const rows = items.map(({ agent, inWords, nextTimes: [first], timeZone, isMoved }) => [
    agent,
    first ? dayAndTime(first, timeZone) : "",
    `${inWords}${isMoved ? ". A blackout delays some of its drills" : ""}`,
  ]);
  const blackouts = items[0]?.blackouts ?? [];
  return [
    ...section(table(["AGENT", "FIRST DRILL", "SCHEDULE"], rows)),
    ...section(blackouts.length > 0 ? [`Blackouts: ${blackoutsInWords(blackouts)}.`] : []),
    ...section(
      table(
        [],
        leftOut.map(({ agent, message }) => [agent, message]),
        "  ",
      ),
      "Left out",
    ),
  ];
}

async function schedule({ api }: Session, typed: string[], options: ScheduleOptions): Promise<Result> {
  const { unscheduled, timeZone = localZone(), gap, blackout: blackouts, kind } = options;
  const known = (await listAgents(api)).map(({ name }) => name);
  const agents = typed.map((name) => spellingOf(name, known) ?? name);
  if (agents.length > 0 === Boolean(unscheduled))
    throw usageError("Name the agents, or pass --unscheduled, but not both.");
  const request: Request = {
    ...(unscheduled ? { unscheduled } : { agents }),
    ...drillFieldsOf(options),
    cadence: cadenceOf(options),
    timeZone,
    blackouts,
    spread: gap === undefined ? { by: "evenly" } : { by: "gap", minutes: gap },
  };
  const what = ({ length }: Planned[]) => `a ${nameOfKind(kind)} for ${plural(length, "agent")}`;
  // The answer is no if an agent is left without such a schedule, so that a script can tell.
  const leavesAnyOut = (leftOut: LeftOut[]) => leftOut.some(({ code }) => code !== "already_scheduled");

  if (options.dryRun || (!options.yes && canAsk())) {
    const plan = await api.call("planSchedules", request);
    const isRefused = !unscheduled && leavesAnyOut(plan.leftOut);
    const heading = isRefused
      ? "This would schedule nothing, unless you drop the agents that are left out."
      : `This would schedule ${what(plan.items)}.`;
    const lines = [heading, ...planLines(plan)];
    if (options.dryRun) return { json: plan, lines, isNo: leavesAnyOut(plan.leftOut) };
    if (plan.items.length > 0 && !isRefused) {
      tell([...lines, ""]);
      if (!(await confirm("Schedule them?"))) throw usageError("Nothing was scheduled.");
    }
  }
  const made = await api.call("createSchedules", request);
  const heading = made.items.length > 0 ? toned("good", `Scheduled ${what(made.items)}.`) : "No schedule was added.";
  return { json: made, lines: [heading, ...planLines(made)], isNo: leavesAnyOut(made.leftOut) };
}

const dashboardWords = { monthly: "month", weekly: "week", daily: "day" };

const examples = [
  "--unscheduled --dry-run",
  'refunds billing --every week --on tue --at 9:30 --gap 15m --blackout "sat,sun"',
];

export const scheduleCommand = withDrillFlags(operatorCommand("schedule", examples))
  .summary("schedule drills of many agents, spread out in time")
  .description("schedule drills of many agents, spread out in time; exit 1 if an agent is left without a schedule")
  .argument("[agents...]", "the agents, in the order in which they are to run")
  .option("--unscheduled", "every agent that has no schedule which could renew its proof")
  .addOption(choiceOption("--every <period>", "how often", ["month", "week", "day"], dashboardWords).default("month"))
  .option("--on <day>", "the first agent's day of the month or of the week (default: the 1st, or Monday)")
  .option("--at <time>", "the first agent's time of day (default: 10:00)")
  .option("--time-zone <zone>", "such as Europe/Rome (default: this machine's)")
  .option("--gap <duration>", "one agent after another, this far apart (default: spread evenly)", wholeMinutes)
  .option(
    "--blackout <when>",
    'when no drill starts, such as "sat,sun", "mon-fri 09:00-17:00" or "2027-12-24 to 2028-01-02"; repeat it for several',
    (text: string, earlier: Blackout[] = []) => [...earlier, parseBlackout(text)],
  )
  .option("--dry-run", "show when each agent would be drilled, and change nothing")
  .option("--yes", "do not ask for confirmation, which is asked for only on a terminal")
  .action((agents: string[], options: ScheduleOptions) =>
    operate(options, (session) => schedule(session, agents, options)),
  );
