import type { Metadata } from "next";
import { Prefetched, seed } from "@/app/_server/prefetched";
import { AgentsPage } from "@/components/engine/agents/agents-page";
import { requireCaller } from "@/lib/actions/shared/caller";
import { agentListQuery, fleetSettingsQuery } from "@/lib/client/engine/queries";
import { getFleet } from "@/lib/services/engine/agents/fleet-settings";
import { listAgents } from "@/lib/services/engine/agents/read";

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
