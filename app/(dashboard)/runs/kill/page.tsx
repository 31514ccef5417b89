import { notFound } from "next/navigation";
import { Prefetched, seed } from "@/app/_server/prefetched";
import { readSearch, type SearchParams } from "@/app/_server/search";
import { KillPage } from "@/components/engine/controls/kill-button";
import { orNotFound, requireCaller } from "@/lib/actions/shared/caller";
import { MOST_SELECTED } from "@/lib/client/engine/fleet-filters";
import { runsQuery } from "@/lib/client/engine/queries";
import { listRuns } from "@/lib/services/engine/runs/read";

export const metadata = { title: "Kill" };

export default async function Page({ searchParams }: { searchParams: SearchParams }) {
  // Without ids, the list would be of the newest runs, which nobody chose.
  const filters = { ids: (await readSearch(searchParams)).get("ids") || notFound(), limit: MOST_SELECTED };
  const runs = await orNotFound(listRuns(await requireCaller(), filters));
  if (runs.items.length === 0) notFound();
  return (
    <Prefetched seeds={[seed(runsQuery(filters), runs)]}>
      <KillPage filters={filters} />
    </Prefetched>
  );
}
