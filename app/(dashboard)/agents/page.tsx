import type { Metadata } from "next";
import { requireCaller } from "@/app/_server/caller";
import { Prefetched, seed } from "@/app/_server/prefetched";
import { AgentsPage } from "@/components/agents/agents-page";
import { agentListQuery, fleetSettingsQuery } from "@/lib/client/agent-queries";
import { listAgents } from "@/lib/services/agents/list";
import { getFleet } from "@/lib/services/fleet/get";

export const metadata: Metadata = { title: "Agents" };

export default async function Page() {
  const caller = await requireCaller();
  const [agents, fleet] = await Promise.all([listAgents(caller), getFleet(caller)]);
  return (
    <Prefetched seeds={[seed(agentListQuery, agents), seed(fleetSettingsQuery, fleet)]}>
      <AgentsPage />
    </Prefetched>
  );
}
