import { Prefetched, seed, seedIfValid } from "@/app/_server/prefetched";
import { readSearch, type SearchParams } from "@/app/_server/search";
import { Fleet } from "@/components/engine/fleet/fleet";
import { Onboarding } from "@/components/shell/onboarding/onboarding";
import { requireCaller } from "@/lib/actions/shared/caller";
import { fleetFiltersOf } from "@/lib/client/engine/fleet-filters";
import { fleetSummaryQuery, runsQuery } from "@/lib/client/engine/queries";
import { getFleetSummary } from "@/lib/services/engine/dashboard/fleet";
import { listRuns } from "@/lib/services/engine/runs/read";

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
