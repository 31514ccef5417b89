import { requireCaller } from "@/app/_server/caller";
import { Prefetched, seed, seedIfValid } from "@/app/_server/prefetched";
import { readSearch, type SearchParams } from "@/app/_server/search";
import { TrustPage } from "@/components/trust/trust-page";
import { failedResumesQuery, failureFiltersOf, trustQuery } from "@/lib/client/drills/queries";
import { listFailedResumes } from "@/lib/services/trust/failed-resumes";
import { getTrust } from "@/lib/services/trust/get";

export const metadata = { title: "Trust" };

export default async function Page({ searchParams }: { searchParams: SearchParams }) {
  const caller = await requireCaller();
  const filters = failureFiltersOf(await readSearch(searchParams));
  const [trust, failures] = await Promise.all([
    getTrust(caller),
    seedIfValid(failedResumesQuery(filters), listFailedResumes(caller, filters)),
  ]);
  return (
    <Prefetched seeds={[seed(trustQuery, trust), ...failures]}>
      <TrustPage />
    </Prefetched>
  );
}
