import { Prefetched, seed, seedIfValid } from "@/app/_server/prefetched";
import { readSearch, type SearchParams } from "@/app/_server/search";
import { TrustPage } from "@/components/assurance/trust/trust-page";
import { requireCaller } from "@/lib/actions/shared/caller";
import {
  failedResumesQuery,
  failureFiltersOf,
  sliceFiltersOf,
  trustQuery,
  verdictSlicesQuery,
} from "@/lib/client/assurance/queries";
import { listFailedResumes } from "@/lib/services/assurance/trust/failed-resumes";
import { getTrust } from "@/lib/services/assurance/trust/get";
import { getVerdictSlices } from "@/lib/services/assurance/trust/history";

export const metadata = { title: "Trust" };

export default async function Page({ searchParams }: { searchParams: SearchParams }) {
  const caller = await requireCaller();
  const search = await readSearch(searchParams);
  const filters = failureFiltersOf(search);
  const sliceFilters = sliceFiltersOf(search);
  const [trust, slices, failures] = await Promise.all([
    getTrust(caller),
    getVerdictSlices(caller, sliceFilters),
    seedIfValid(failedResumesQuery(filters), listFailedResumes(caller, filters)),
  ]);
  return (
    <Prefetched seeds={[seed(trustQuery, trust), seed(verdictSlicesQuery(sliceFilters), slices), ...failures]}>
      <TrustPage />
    </Prefetched>
  );
}
