import { requireCaller } from "@/app/_server/caller";
import { Prefetched, seedIfValid } from "@/app/_server/prefetched";
import { readSearch, type SearchParams } from "@/app/_server/search";
import { HoldList } from "@/components/holds/hold-list";
import { holdListsOf, holdsQuery } from "@/lib/client/queries";
import { listHolds } from "@/lib/services/holds/list";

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
