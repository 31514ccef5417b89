import { describeScope } from "@/lib/domain/engine/model/scope";
import { describeStoredCondition } from "@/lib/domain/engine/rules/trip-words";
import { shortId } from "@/lib/domain/shared/format";
import type { Rule } from "@/sdk/src/protocol";
import { PausepointError } from "@/sdk/src/support/errors";
import type { Api } from "@/server/shared/api-client";
import { commandIn, subcommandsOf, usageError } from "./command";

export const ruleArgument = "the rule's name, its id, or the first 8 characters of that";

export const rulesSubcommand = subcommandsOf("rules");

export async function findRule(api: Api, given: string): Promise<Rule> {
  const { items } = await api.call("listRules", {});
  const typed = given.trim().toLowerCase();
  const byId = items.filter(({ id }) => typed.length >= 8 && id.startsWith(typed));
  const matches = byId.length > 0 ? byId : items.filter(({ name }) => name.toLowerCase() === typed);
  const [rule, other] = matches;
  if (other) throw usageError(`"${given}" could be ${matches.map(describeRule).join("; or ")}. Give the id.`);
  if (rule) return rule;
  throw new PausepointError("not_found", `There is no rule "${given}". \`${commandIn(api, "rules")}\` lists them.`);
}

export function describeRule({ id, name, scope, when, mode }: Rule): string {
  return `the rule "${name}" (${shortId(id)}), which ${mode}s: ${describeStoredCondition(when)} · ${describeScope(scope)}`;
}
