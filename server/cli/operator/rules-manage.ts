import { describeScope } from "@/lib/domain/engine/model/scope";
import { describeStoredCondition, describeTripCounts } from "@/lib/domain/engine/rules/trip-words";
import { nameOfRule } from "@/lib/domain/engine/rules/warnings";
import { shortId } from "@/lib/domain/shared/format";
import { isSameValue } from "@/lib/domain/shared/same-value";
import type { Rule } from "@/sdk/src/protocol";
import { choiceOption, onlyOnce } from "./arguments";
import { type CommonOptions, commandIn, operate, type Result, type Session, usageError } from "./command";
import { conditionFrom, nameFlags, type RuleFlags, scopeFrom, withRuleFlags } from "./rules-flags";
import { describeRule, findRule, ruleArgument, rulesSubcommand } from "./rules-shared";
import { type Line, table, toned } from "./terminal";

type Options = CommonOptions & RuleFlags & { mode?: Rule["mode"]; name?: string };

const modeOption = (description: string) => choiceOption("--mode <mode>", description, ["observe", "pause"]);

function problemLines(rules: Rule[]): Line[] {
  return rules.flatMap((rule) => [
    ...(rule.problem ? [toned("bad", `"${nameOfRule(rule)}" could not be evaluated: ${rule.problem}`)] : []),
    ...rule.warnings.map((warning) => toned("warn", `"${nameOfRule(rule)}": ${warning}`)),
  ]);
}

async function list({ api }: Session): Promise<Result> {
  const { items } = await api.call("listRules", {});
  const rows = items.map(({ id, name, mode, trips, when, scope }) => [
    shortId(id),
    name,
    mode,
    describeTripCounts(trips),
    `${describeStoredCondition(when)} · ${describeScope(scope)}`,
  ]);
  return {
    json: { items },
    lines:
      items.length > 0
        ? [...table(["RULE", "NAME", "MODE", "TRIPS", "LIMIT"], rows), ...problemLines(items)]
        : [`There are no rules. To add one: ${commandIn(api, "rules add Loops --repeats 5")}`],
    isNo: items.some(({ problem }) => problem),
  };
}

async function add({ api }: Session, name: string, options: Options): Promise<Result> {
  const when = await conditionFrom(api, options);
  const scope = (await scopeFrom(api, options)) ?? { all: true };
  const rule = await api.call("createRule", { name, scope, when, mode: options.mode ?? "observe" }).catch(nameFlags);
  const letPause = `To let it pause: ${commandIn(api, `rules edit ${shortId(rule.id)} --mode pause`)}`;
  return {
    json: rule,
    lines: [`Added ${describeRule(rule)}`, ...problemLines([rule]), ...(rule.mode === "observe" ? [letPause] : [])],
  };
}

async function edit({ api }: Session, given: string, options: Options): Promise<Result> {
  const stored = await findRule(api, given);
  const { name, mode } = options;
  const scope = await scopeFrom(api, options);
  const when = await conditionFrom(api, options, stored.when);
  const { repeats, tokens, cost, effects, failures, except, named, window } = options;
  if (
    [name, mode, scope, repeats, tokens, cost, effects, failures, except, named, window].every(
      (each) => each === undefined,
    )
  )
    throw usageError("Say what to change: --mode, --name, a condition or a scope.");
  // The new condition was built on the stored one, so it must not overwrite a change that was made meanwhile.
  const condition = isSameValue(when, stored.when) ? {} : { when, expected: { when: stored.when } };
  const rule = await api.call("editRule", { ruleId: stored.id, name, mode, scope, ...condition }).catch(nameFlags);
  return { json: rule, lines: [`Saved ${describeRule(rule)}`, ...problemLines([rule])] };
}

async function remove({ api }: Session, given: string): Promise<Result> {
  const rule = await findRule(api, given);
  return {
    json: await api.call("deleteRule", { ruleId: rule.id }),
    lines: [`Removed ${describeRule(rule)}`, "Its trips stay on record, and any hold that it placed still stands."],
  };
}

export const listCommand = rulesSubcommand("list", [""])
  .description("list the rules, with their trips and problems; this is the default")
  .action((options: CommonOptions) => operate(options, list));

export const addCommand = withRuleFlags(
  rulesSubcommand("add", [
    '"Costly run" --cost 5 --agent refunds --mode pause',
    '"Mail storm" --effects 100 --effect send_mail --window 10m',
  ]),
)
  .description("add a rule; without a scope, it is for every run")
  .argument("<name>", "what its alerts and holds call it")
  .addOption(modeOption("what a trip does (default: observe)"))
  .action((name: string, options: Options) => operate(options, (session) => add(session, name, options)));

export const editCommand = withRuleFlags(rulesSubcommand("edit", ["Loops --mode pause", "Loops --repeats 10"]))
  .description("change a rule; a scope that you give replaces its whole scope")
  .argument("<rule>", ruleArgument)
  .addOption(modeOption("what a trip does"))
  .option("--name <name>", "rename it", onlyOnce)
  .option("--no-except", "remove its exemptions")
  .option("--no-named", "count every effect")
  .option("--no-window", "make the limit each run's own")
  .action((rule: string, options: Options) => operate(options, (session) => edit(session, rule, options)));

export const removeCommand = rulesSubcommand("remove", ['"Costly run"'])
  .description("delete a rule; its trips and its holds stay")
  .argument("<rule>", ruleArgument)
  .action((rule: string, options: CommonOptions) => operate(options, (session) => remove(session, rule)));
