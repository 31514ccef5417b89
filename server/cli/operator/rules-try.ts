import { describeTrial } from "@/lib/domain/engine/rules/trip-words";
import { describeTrip } from "@/lib/domain/engine/rules/words";
import { formatTime, plural, shortId } from "@/lib/domain/shared/format";
import { durationMs } from "./arguments";
import { type CommonOptions, operate, type Result, type Session } from "./command";
import { conditionFrom, nameFlags, type RuleFlags, scopeFrom, withRuleFlags } from "./rules-flags";
import { findRule, ruleArgument, rulesSubcommand } from "./rules-shared";
import { table, toned } from "./terminal";

type Options = CommonOptions & RuleFlags & { within?: number };

async function tryRule({ api }: Session, given: string | undefined, options: Options): Promise<Result> {
  const stored = given === undefined ? undefined : await findRule(api, given);
  const when = await conditionFrom(api, options, stored?.when);
  const scope = (await scopeFrom(api, options)) ?? stored?.scope ?? { all: true };
  const trial = await api.call("tryRule", { scope, when, withinMs: options.within }).catch(nameFlags);
  const rows = trial.trips.map(({ at, runId, agent, evidence }) => [
    formatTime(at),
    shortId(runId),
    agent,
    describeTrip({ when, evidence }),
  ]);
  return {
    json: trial,
    lines: [
      `${describeTrial(trial, when)}, going by ${plural(trial.events, "event")} since ${formatTime(trial.since)}.`,
      ...(rows.length > 0 ? table(["WHEN", "RUN", "AGENT", "EVIDENCE"], rows) : []),
      ...(trial.tripCount > rows.length ? [`These are the latest ${rows.length}.`] : []),
      ...trial.caveats.map((caveat) => toned("warn", caveat)),
    ],
  };
}

export const tryCommand = withRuleFlags(
  rulesSubcommand("try", ["--tokens 2000000 --agent research", "Loops --repeats 10 --within 1d"]),
)
  .description("show where a rule would have tripped in the recorded history; it changes nothing")
  .argument("[rule]", `a saved rule to start from: ${ruleArgument}`)
  .option("--within <time>", "how far back to look (default: 7d)", durationMs)
  .action((rule: string | undefined, options: Options) =>
    operate(options, (session) => tryRule(session, rule, options)),
  );
