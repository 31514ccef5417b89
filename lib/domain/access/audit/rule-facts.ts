/** The entries of commands that add, change and delete rules. */
import type { AuditRecord } from "@/lib/contract/shared/audit";
import { describeScope } from "@/lib/domain/engine/model/scope";
import { limitOf } from "@/lib/domain/engine/rules/condition";
import { describeStoredCondition } from "@/lib/domain/engine/rules/trip-words";
import { formatList } from "@/lib/domain/shared/format";
import type { Rule } from "@/sdk/src/protocol";

type Wording = Partial<Pick<Rule, "name" | "scope" | "when" | "mode">>;

/** Undefined unless the entry is of one of those commands. */
export function ruleOf({ action, details }: AuditRecord): { id: string; name: string } | undefined {
  if (!["createRule", "editRule", "deleteRule"].includes(action)) return undefined;
  return { id: String(details.ruleId ?? details.id), name: String(details.ruleName ?? details.name) };
}

function wordsOf({ name, scope, when, mode }: Wording): Record<string, string | undefined> {
  return { name, scope: scope && describeScope(scope), limit: when && describeStoredCondition(when), mode };
}

/** A condition's words name only its first few exemptions, so two of them can read the same. */
function exemptionFacts(before: Wording, after: Wording): { label: string; text: string }[] {
  if (!before.when || !after.when) return [];
  const [were, are] = [limitOf(before.when).except ?? [], limitOf(after.when).except ?? []];
  return [
    { label: "now exempt", text: formatList(are.filter((name) => !were.includes(name))) },
    { label: "no longer exempt", text: formatList(were.filter((name) => !are.includes(name))) },
  ].filter(({ text }) => text);
}

export function ruleFactsOf({ details }: AuditRecord): { label: string; text: string }[] {
  const previous = details.previous as Wording | undefined;
  const before = wordsOf(previous ?? {});
  const facts = Object.entries(wordsOf(details as Wording)).flatMap(([label, text]) => {
    if (text === undefined) return [];
    if (!previous) return label === "name" ? [] : { label, text };
    return before[label] === undefined ? [] : { label, text: `from “${before[label]}” to “${text}”` };
  });
  return [...facts, ...exemptionFacts(previous ?? {}, details as Wording)];
}
