/** The options that word a rule, and the scope and condition that they make. */
import type { Command } from "commander";
import { labelOption } from "@/attach/options/label";
import type { Measure } from "@/lib/contract/engine/codes";
import { limitOf } from "@/lib/domain/engine/rules/condition";
import { problemsIn } from "@/lib/domain/shared/field-problems";
import type { Labels, RuleCondition, Scope } from "@/sdk/src/protocol";
import { PausepointError } from "@/sdk/src/support/errors";
import type { Api } from "@/server/shared/api-client";
import { durationMs, onlyOnce, positiveNumber, wholeNumber } from "./arguments";
import { usageError } from "./command";
import { spellEffect } from "./lookup";
import { scopeOf } from "./selection";

/** `false` is from an option such as `--no-window`, which removes what the rule has. */
export interface RuleFlags {
  repeats?: number;
  tokens?: number;
  cost?: number;
  effects?: number;
  failures?: number;
  except?: string[] | false;
  named?: string | false;
  window?: number | false;
  agent?: string;
  label?: Labels;
  effect?: string;
  all?: true;
}

export const collect = (name: string, earlier: string[] | false | undefined): string[] => [...(earlier || []), name];

export function withRuleFlags(command: Command): Command {
  return command
    .optionsGroup("Condition:")
    .option("--repeats <times>", "the same effect or tool call this many times in a row", wholeNumber)
    .option("--tokens <count>", "this many tokens", positiveNumber)
    .option("--cost <usd>", "this many US dollars", positiveNumber)
    .option("--effects <count>", "more than this many effects", wholeNumber)
    .option("--failures <count>", "this many failed operations in a row", wholeNumber)
    .option("--except <name>", "with --repeats: a tool that may repeat; repeat it for several", collect)
    .option("--named <effect>", "with --effects: count only this effect", onlyOnce)
    .option("--window <time>", "share the total among all the runs in scope, in this time, such as 1h", durationMs)
    .optionsGroup("Scope:")
    .option("--agent <name>", "the runs of this agent", onlyOnce)
    .addOption(labelOption("the runs that have this label"))
    .option("--effect <name>", "this effect alone", onlyOnce)
    .option("--all", "every run of the project")
    .optionsGroup("Options:");
}

/** Undefined if no option gave a scope. */
export async function scopeFrom(api: Api, { agent, label, effect, all }: RuleFlags): Promise<Scope | undefined> {
  if (!agent && !label && !effect) return all && { all };
  if (all) throw usageError("--all does not go with --agent, --label or --effect.");
  return scopeOf(api, [], { agent, label, effect });
}

/** A change keeps the rest of the `stored` condition, unless it changes what is counted. */
export async function conditionFrom(api: Api, flags: RuleFlags, stored?: RuleCondition): Promise<RuleCondition> {
  const { repeats, tokens, cost: costUsd, effects, failures } = flags;
  const limits: Record<Measure, number | undefined> = { repeats, tokens, costUsd, effects, failures };
  const given = Object.entries(limits).filter(([, limit]) => limit !== undefined);
  if (given.length > 1 || (given.length === 0 && !stored))
    throw usageError("Give exactly one of --repeats, --tokens, --cost, --effects and --failures.");
  const kept = stored && given.every(([measure]) => measure === limitOf(stored).measure) ? stored : {};
  const name = flags.named && (await spellEffect(api, flags.named));
  const beside = Object.entries({ except: flags.except, name, windowMs: flags.window });
  const merged = { ...kept, ...Object.fromEntries([...given, ...beside.filter(([, value]) => value !== undefined)]) };
  return Object.fromEntries(Object.entries(merged).filter(([, value]) => value !== false)) as RuleCondition;
}

const flagsByField = new Map([
  ["when.costUsd", "--cost"],
  ["when.name", "--named"],
  ["when.windowMs", "--window"],
  ["scope.labels", "--label"],
  ["withinMs", "--within"],
  ["except", "--exempt"],
  ["name", "The rule's name"],
]);

function flagOf(path: string): string {
  const [first = "", second = ""] = path.split(".");
  const field = first === "when" || first === "scope" ? `${first}.${second}` : first;
  return flagsByField.get(field) ?? `--${field.split(".").at(-1) || first}`;
}

function inTermsOfFlags(message: string): string {
  return message.replace(/(?<=not go with )\w+/, (field) => flagOf(`when.${field}`));
}

/** For `catch`. The server names a field as the API does, and a person here knows it by its option. */
export function nameFlags(error: unknown): never {
  if (!(error instanceof PausepointError) || error.code !== "invalid_input") throw error;
  const problems = problemsIn(error.message);
  if (problems.length === 0 || problems.some(({ path }) => path === "")) throw error;
  throw new PausepointError(
    error.code,
    problems.map(({ path, message }) => `${flagOf(path)}: ${inTermsOfFlags(message)}`).join(" "),
  );
}
