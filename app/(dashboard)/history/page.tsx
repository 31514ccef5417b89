import { Prefetched, seed, seedIfValid } from "@/app/_server/prefetched";
import { readSearch, type SearchParams } from "@/app/_server/search";
import { History } from "@/components/assurance/history/history";
import { requireCaller } from "@/lib/actions/shared/caller";
import { historyChoicesQuery, historyParamsOf, historyQuery } from "@/lib/client/assurance/queries";
import { getHistoryChoices, listHistory } from "@/lib/services/assurance/history/read";

export const metadata = { title: "History" };

export default async function HistoryPage({ searchParams }: { searchParams: SearchParams }) {
  const caller = await requireCaller();
  const params = historyParamsOf(await readSearch(searchParams));
  const rows = await seedIfValid(historyQuery(params), listHistory(caller, params));
  return (
    <Prefetched seeds={[...rows, seed(historyChoicesQuery, await getHistoryChoices(caller))]}>
      <History />
    </Prefetched>
  );
}
