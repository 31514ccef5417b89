import { isDeepStrictEqual } from "node:util";
import { Prefetched, seed, seedIfValid } from "@/app/_server/prefetched";
import { readSearch, type SearchParams } from "@/app/_server/search";
import { Fleet } from "@/components/engine/fleet/fleet";
import { Onboarding } from "@/components/shell/onboarding/onboarding";
import { redirectWithin, requireCaller } from "@/lib/actions/shared/caller";
import { type FleetFilters, fleetFiltersOf } from "@/lib/client/engine/fleet-filters";
import { fleetSummaryQuery, runsQuery } from "@/lib/client/engine/queries";
import { usageQuery } from "@/lib/client/engine/usage-queries";
import { withParams } from "@/lib/contract/request";
import { pairOf, spellLabel, splitPair } from "@/lib/domain/shared/labels";
import { spellingOf } from "@/lib/domain/shared/spelling";
import { getFleetSummary } from "@/lib/services/engine/dashboard/fleet";
import { listRuns } from "@/lib/services/engine/runs/read";
import { getUsage } from "@/lib/services/engine/usage/read";
import type { Caller } from "@/lib/services/shared/context";

export const metadata = { title: "Fleet" };

/** The filters in an address that was typed by hand, as the runs spell them. */
async function spellFilters(caller: Caller, { matching, pairs }: FleetFilters, agents: string[]) {
  const label: string[] = [];
  for (const pair of pairs) {
    const typed = splitPair(pair);
    const stored = typeof typed === "string" ? null : spellLabel(typed, (filters) => listRuns(caller, filters));
    label.push((await stored?.then(pairOf)) ?? pair);
  }
  return { agent: matching.agent && (spellingOf(matching.agent, agents) ?? matching.agent), label };
}

export default async function FleetPage({ searchParams }: { searchParams: SearchParams }) {
  const caller = await requireCaller();
  const search = await readSearch(searchParams);
  const filters = fleetFiltersOf(search);
  const { matching, list } = filters;
  const isFiltered = Object.values(matching).some((filter) => filter?.length);
  const [whole, matched, listed, usage] = await Promise.all([
    getFleetSummary(caller, {}),
    isFiltered ? seedIfValid(fleetSummaryQuery(matching), getFleetSummary(caller, matching)) : [],
    seedIfValid(runsQuery(list), listRuns(caller, list)),
    getUsage(caller, {}),
  ]);
  // Filters that the server refuses are left as they are, for the page to explain.
  if (isFiltered && listed.length > 0) {
    const spelt = await spellFilters(
      caller,
      filters,
      whole.agents.map(({ name }) => name),
    );
    if (!isDeepStrictEqual(spelt, { agent: matching.agent, label: filters.pairs })) {
      redirectWithin(caller, withParams("/", { ...Object.fromEntries(search), ...spelt }));
    }
  }
  const isEmpty = whole.agents.length === 0 && !whole.hasRuns;
  return (
    <Prefetched seeds={[seed(fleetSummaryQuery(), whole), seed(usageQuery({}), usage), ...matched, ...listed]}>
      {isEmpty ? <Onboarding publicUrl={caller.publicUrl} /> : <Fleet />}
    </Prefetched>
  );
}
