import { requireCaller } from "@/app/_server/caller";
import { Prefetched, seed, seedIfValid } from "@/app/_server/prefetched";
import { readSearch, type SearchParams } from "@/app/_server/search";
import { History } from "@/components/history/history";
import { historyChoicesQuery, historyParamsOf, historyQuery } from "@/lib/client/review-queries";
import { getHistoryChoices } from "@/lib/services/history/choices";
import { listHistory } from "@/lib/services/history/list";

export const metadata = { title: "History" };

export default async function HistoryPage({ searchParams }: { searchParams: SearchParams }) {
  const caller = await requireCaller();
  const params = historyParamsOf(await readSearch(searchParams));
  const entries = await seedIfValid(historyQuery(params), listHistory(caller, params));
  return (
    <Prefetched seeds={[...entries, seed(historyChoicesQuery, await getHistoryChoices(caller))]}>
      <History />
    </Prefetched>
  );
}
