import type { Metadata } from "next";
import { Prefetched, seed, seedIfValid } from "@/app/_server/prefetched";
import { readSearch, type SearchParams } from "@/app/_server/search";
import { AgentTrustPage } from "@/components/assurance/trust/agent-trust-page";
import { orNotFound, requireCaller } from "@/lib/actions/shared/caller";
import { agentTrustQuery, failedResumesQuery, failureFiltersOf } from "@/lib/client/assurance/queries";
import { listFailedResumes } from "@/lib/services/assurance/trust/failed-resumes";
import { getAgentTrust } from "@/lib/services/assurance/trust/get";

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
  const filters = failureFiltersOf(await readSearch(searchParams), agent);
  const trust = await orNotFound(getAgentTrust(caller, { agent }));
  const failures = await seedIfValid(failedResumesQuery(filters), listFailedResumes(caller, filters));
  return (
    <Prefetched seeds={[seed(agentTrustQuery(agent), trust), ...failures]}>
      <AgentTrustPage key={agent} agent={agent} />
    </Prefetched>
  );
}
