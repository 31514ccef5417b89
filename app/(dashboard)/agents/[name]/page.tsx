import type { Metadata } from "next";
import { Prefetched, seed } from "@/app/_server/prefetched";
import { AgentPage } from "@/components/engine/agents/agent-page";
import { orNotFound, requireCaller } from "@/lib/actions/shared/caller";
import { agentQuery, workersQuery } from "@/lib/client/engine/queries";
import { agentUsageQuery, toolsOfAgent } from "@/lib/client/engine/usage-queries";
import { getAgent } from "@/lib/services/engine/agents/read";
import { getUsage } from "@/lib/services/engine/usage/read";
import { listWorkers } from "@/lib/services/engine/workers/list";

interface Props {
  params: Promise<{ name: string }>;
}

export async function generateMetadata({ params }: Props): Promise<Metadata> {
  return { title: (await params).name };
}

export default async function Page({ params }: Props) {
  const { name } = await params;
  const caller = await requireCaller();
  const [agent, workers, usage] = await orNotFound(
    Promise.all([
      getAgent(caller, { agent: name }),
      listWorkers(caller, { agent: name }),
      getUsage(caller, toolsOfAgent(name)),
    ]),
  );
  return (
    <Prefetched
      seeds={[seed(agentQuery(name), agent), seed(workersQuery(name), workers), seed(agentUsageQuery(name), usage)]}
    >
      <AgentPage key={name} name={name} />
    </Prefetched>
  );
}
