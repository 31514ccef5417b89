import type { Metadata } from "next";
import { orNotFound, requireCaller } from "@/app/_server/caller";
import { Prefetched, seed } from "@/app/_server/prefetched";
import { AgentPage } from "@/components/agents/agent-page";
import { agentQuery, workersQuery } from "@/lib/client/agent-queries";
import { getAgent } from "@/lib/services/agents/get";
import { listWorkers } from "@/lib/services/workers/list";

interface Props {
  params: Promise<{ name: string }>;
}

export async function generateMetadata({ params }: Props): Promise<Metadata> {
  return { title: (await params).name };
}

export default async function Page({ params }: Props) {
  const { name } = await params;
  const caller = await requireCaller();
  const [agent, workers] = await orNotFound(
    Promise.all([getAgent(caller, { agent: name }), listWorkers(caller, { agent: name })]),
  );
  return (
    <Prefetched seeds={[seed(agentQuery(name), agent), seed(workersQuery(name), workers)]}>
      <AgentPage key={name} name={name} />
    </Prefetched>
  );
}
