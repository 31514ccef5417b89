import { Prefetched, seed, seedIfValid } from "@/app/_server/prefetched";
import { readSearch, type SearchParams } from "@/app/_server/search";
import { TrustPage } from "@/components/assurance/trust/trust-page";
import { requireCaller } from "@/lib/actions/shared/caller";
import { failedResumesQuery, failureFiltersOf, trustQuery } from "@/lib/client/assurance/queries";
import { listFailedResumes } from "@/lib/services/assurance/trust/failed-resumes";
import { getTrust } from "@/lib/services/assurance/trust/get";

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
