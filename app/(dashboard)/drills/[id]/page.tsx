import { orNotFound, requireCaller } from "@/app/_server/caller";
import { Prefetched, seed } from "@/app/_server/prefetched";
import { DrillPage } from "@/components/drills/drill-page";
import { agentTrustQuery, drillQuery } from "@/lib/client/drills/queries";
import { getDrill } from "@/lib/services/drills/get";
import { getAgentTrust } from "@/lib/services/trust/get";

export const metadata = { title: "Drill" };

export default async function Page({ params }: { params: Promise<{ id: string }> }) {
  const { id } = await params;
  const caller = await requireCaller();
  const drill = await orNotFound(getDrill(caller, { drillId: id }));
  const trust = await getAgentTrust(caller, { agent: drill.agent });
  return (
    <Prefetched seeds={[seed(drillQuery(id), drill), seed(agentTrustQuery(drill.agent), trust)]}>
      <DrillPage key={id} id={id} />
    </Prefetched>
  );
}
