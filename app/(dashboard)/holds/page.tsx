import { Prefetched, seedIfValid } from "@/app/_server/prefetched";
import { readSearch, type SearchParams } from "@/app/_server/search";
import { HoldList } from "@/components/engine/holds/hold-list";
import { requireCaller } from "@/lib/actions/shared/caller";
import { holdListsOf, holdsQuery } from "@/lib/client/engine/queries";
import { listHolds } from "@/lib/services/engine/holds/read";

export const metadata = { title: "Holds" };

export default async function HoldsPage({ searchParams }: { searchParams: SearchParams }) {
  const caller = await requireCaller();
  const lists = Object.values(holdListsOf(await readSearch(searchParams)));
  const seeds = await Promise.all(lists.map((list) => seedIfValid(holdsQuery(list), listHolds(caller, list))));
  return (
    <Prefetched seeds={seeds.flat()}>
      <HoldList />
    </Prefetched>
  );
}
