import type { Metadata } from "next";
import { Prefetched, seed, seedIfValid } from "@/app/_server/prefetched";
import { readSearch, type SearchParams } from "@/app/_server/search";
import { AgentTrustPage } from "@/components/assurance/trust/agent-trust-page";
import { orNotFound, requireCaller } from "@/lib/actions/shared/caller";
import {
  agentTrustQuery,
  failedResumesQuery,
  failureFiltersOf,
  sliceFiltersOf,
  verdictHistoryFiltersOf,
  verdictHistoryQuery,
  verdictSlicesQuery,
} from "@/lib/client/assurance/queries";
import { listFailedResumes } from "@/lib/services/assurance/trust/failed-resumes";
import { getAgentTrust } from "@/lib/services/assurance/trust/get";
import { getVerdictSlices, listVerdictHistory } from "@/lib/services/assurance/trust/history";

interface Props {
  params: Promise<{ agent: string }>;
  searchParams: SearchParams;
}

export async function generateMetadata({ params }: Props): Promise<Metadata> {
  return { title: `Trust in ${(await params).agent}` };
}

export default async function Page({ params, searchParams }: Props) {
  const { agent } = await params;
  const caller = await requireCaller();
  const search = await readSearch(searchParams);
  const filters = failureFiltersOf(search, agent);
  const sliceFilters = sliceFiltersOf(search, agent);
  const historyFilters = verdictHistoryFiltersOf(search, agent);
  const trust = await orNotFound(getAgentTrust(caller, { agent }));
  const [slices, history, failures] = await Promise.all([
    getVerdictSlices(caller, sliceFilters),
    listVerdictHistory(caller, historyFilters),
    seedIfValid(failedResumesQuery(filters), listFailedResumes(caller, filters)),
  ]);
  return (
    <Prefetched
      seeds={[
        seed(agentTrustQuery(agent), trust),
        seed(verdictSlicesQuery(sliceFilters), slices),
        seed(verdictHistoryQuery(historyFilters), history),
        ...failures,
      ]}
    >
      <AgentTrustPage key={agent} agent={agent} />
    </Prefetched>
  );
}
