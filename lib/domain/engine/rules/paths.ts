/** Links into the dashboard's Rules page. */
import type { Rule } from "@/sdk/src/protocol";

export const rulePath = (ruleId: string): string => `/rules?rule=${ruleId}`;

/** Opens the form for a new rule, filled in. */
export function draftRulePath({ name, scope, when }: Pick<Rule, "name" | "scope" | "when">): string {
  return `/rules?draft=${encodeURIComponent(JSON.stringify({ name, scope, when }))}`;
}
