import { requireCaller } from "@/app/_server/caller";
import { Prefetched, seed, seedIfValid } from "@/app/_server/prefetched";
import { readSearch, type SearchParams } from "@/app/_server/search";
import { DrillsPage } from "@/components/drills/drills-page";
import { drillFiltersOf, drillsQuery, schedulesQuery, trustQuery } from "@/lib/client/drills/queries";
import { listSchedules } from "@/lib/services/drill-schedules/list";
import { listDrills } from "@/lib/services/drills/list";
import { getTrust } from "@/lib/services/trust/get";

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
