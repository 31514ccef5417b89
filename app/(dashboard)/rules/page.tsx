import { Prefetched, seedIfValid } from "@/app/_server/prefetched";
import { readSearch, type SearchParams } from "@/app/_server/search";
import type { RuleWording } from "@/components/engine/rules/rule-form";
import { RulesPage } from "@/components/engine/rules/rules-page";
import { requireCaller } from "@/lib/actions/shared/caller";
import { rulesQuery, tripFiltersOf, tripsQuery } from "@/lib/client/engine/rule-queries";
import { ruleOperations } from "@/lib/contract/engine/rules";
import { listRules, listTrips } from "@/lib/services/engine/rules/read";

export const metadata = { title: "Rules" };

/** A link may suggest a rule. Anyone can write a link, so it never chooses the mode, and nonsense suggests nothing. */
function readSuggestion(json: string | null): RuleWording | undefined {
  const { shape } = ruleOperations.createRule.input;
  try {
    const { name, scope, when } = JSON.parse(json ?? "");
    return {
      name: shape.name.safeParse(name).data ?? "",
      scope: shape.scope.parse(scope),
      when: shape.when.parse(when),
      mode: "observe",
    };
  } catch {
    return undefined;
  }
}

export default async function Rules({ searchParams }: { searchParams: SearchParams }) {
  const caller = await requireCaller();
  const search = await readSearch(searchParams);
  const filters = tripFiltersOf(search);
  const seeds = await Promise.all([
    seedIfValid(rulesQuery, listRules(caller)),
    seedIfValid(tripsQuery(filters), listTrips(caller, filters)),
  ]);
  return (
    <Prefetched seeds={seeds.flat()}>
      <RulesPage suggestion={readSuggestion(search.get("draft"))} />
    </Prefetched>
  );
}
