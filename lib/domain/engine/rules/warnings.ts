/** What may be a mistake in a rule that is otherwise sound. A misspelt name makes a rule that looks armed and never trips. */
import { effectOf } from "@/lib/domain/engine/model/scope";
import { shortId } from "@/lib/domain/shared/format";
import { spellingOf } from "@/lib/domain/shared/spelling";
import type { Rule, Trip } from "@/sdk/src/protocol";
import { limitOf } from "./condition";
import { quoted } from "./words";

export type Watching = Pick<Rule, "scope" | "when">;

export interface SeenNames {
  agents: readonly string[];
  effects: readonly string[];
  /** A rule on repeats may name a tool call where it would an effect. */
  calls?: readonly string[];
}

export function effectCountedBy({ scope, when }: Watching): string | undefined {
  return limitOf(when).effect ?? effectOf(scope);
}

function warnOfName(noun: string, name: string | undefined, seen: readonly string[], doubt: string): string[] {
  if (name === undefined || seen.includes(name)) return [];
  const near = spellingOf(name, seen);
  const advice = near ? `Did you mean ${quoted(near)}?` : `If that is ${doubt}, this rule will never trip.`;
  return [`No ${noun} named ${quoted(name)} has been seen. ${advice}`];
}

export function warnOfUnseen(rule: Watching, { agents, effects, calls = [] }: SeenNames): string[] {
  return [
    ...warnOfName("agent", "agent" in rule.scope ? rule.scope.agent : undefined, agents, "misspelt"),
    ...("repeats" in rule.when
      ? warnOfName("effect or call", effectCountedBy(rule), [...effects, ...calls], "misspelt")
      : warnOfName("effect", effectCountedBy(rule), effects, "misspelt, or names a call")),
  ];
}

/** The rule with its agent and its effect in the letter case that runs use. Any other name stays as it was typed. */
export function respelt({ scope, when }: Watching, { agents, effects }: SeenNames): Watching {
  return {
    scope: {
      ...scope,
      ...("agent" in scope && scope.agent && { agent: spellingOf(scope.agent, agents) ?? scope.agent }),
      ...("effect" in scope && { effect: spellingOf(scope.effect, effects) ?? scope.effect }),
    },
    when: "name" in when && when.name ? { ...when, name: spellingOf(when.name, effects) ?? when.name } : when,
  };
}

type Named = Pick<Rule, "id" | "name">;

export function hasNamesake({ id, name }: Named, rules: readonly Named[]): boolean {
  return rules.some((other) => other.id !== id && other.name.toLowerCase() === name.toLowerCase());
}

export const SHARED_NAME = "Another rule has the same name, so their alerts and holds look alike. Rename one of them.";

/** Two rules of one name are told apart by their ids. */
export function nameOfRule({ id, name, isNameShared }: Named & Pick<Rule, "isNameShared">): string {
  return isNameShared ? `${name} (${shortId(id)})` : name;
}

export function nameOfTripsRule({ ruleId, ruleName, isNameShared }: Trip): string {
  return nameOfRule({ id: ruleId, name: ruleName, isNameShared });
}
