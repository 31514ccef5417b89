import { Prefetched, seed, seedIfValid } from "@/app/_server/prefetched";
import { readSearch, type SearchParams } from "@/app/_server/search";
import { DrillsPage } from "@/components/assurance/drills/drills-page";
import { requireCaller } from "@/lib/actions/shared/caller";
import { drillFiltersOf, drillsQuery, schedulesQuery, trustQuery } from "@/lib/client/assurance/queries";
import { listSchedules } from "@/lib/services/assurance/drill-schedules/read";
import { listDrills } from "@/lib/services/assurance/drills/read";
import { getTrust } from "@/lib/services/assurance/trust/get";

export const metadata = { title: "Drills" };

export default async function Page({ searchParams }: { searchParams: SearchParams }) {
  const caller = await requireCaller();
  const filters = drillFiltersOf(await readSearch(searchParams));
  const [trust, schedules, drills] = await Promise.all([
    getTrust(caller),
    listSchedules(caller, {}),
    seedIfValid(drillsQuery(filters), listDrills(caller, filters)),
  ]);
  return (
    <Prefetched seeds={[seed(trustQuery, trust), seed(schedulesQuery, schedules), ...drills]}>
      <DrillsPage />
    </Prefetched>
  );
}
