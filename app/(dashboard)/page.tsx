import { requireCaller } from "@/app/_server/caller";
import { Prefetched, seed, seedIfValid } from "@/app/_server/prefetched";
import { readSearch, type SearchParams } from "@/app/_server/search";
import { Fleet } from "@/components/fleet/fleet";
import { Onboarding } from "@/components/onboarding/onboarding";
import { fleetFiltersOf } from "@/lib/client/fleet-filters";
import { fleetSummaryQuery, runsQuery } from "@/lib/client/queries";
import { getFleetSummary } from "@/lib/services/dashboard/fleet";
import { listRuns } from "@/lib/services/runs/list";

export const metadata = { title: "Fleet" };

export default async function FleetPage({ searchParams }: { searchParams: SearchParams }) {
  const caller = await requireCaller();
  const { matching, list } = fleetFiltersOf(await readSearch(searchParams));
  const whole = await getFleetSummary(caller, {});
  const isFiltered = Object.values(matching).some((filter) => filter?.length);
  const seeds = [
    seed(fleetSummaryQuery(), whole),
    ...(isFiltered ? await seedIfValid(fleetSummaryQuery(matching), getFleetSummary(caller, matching)) : []),
    ...(await seedIfValid(runsQuery(list), listRuns(caller, list))),
  ];
  const isEmpty = whole.agents.length === 0 && !whole.hasRuns;
  return <Prefetched seeds={seeds}>{isEmpty ? <Onboarding publicUrl={caller.publicUrl} /> : <Fleet />}</Prefetched>;
}
