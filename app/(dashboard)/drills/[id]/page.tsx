import { Prefetched, seed } from "@/app/_server/prefetched";
import { DrillPage } from "@/components/assurance/drills/drill-page";
import { orNotFound, requireCaller } from "@/lib/actions/shared/caller";
import { agentTrustQuery, drillQuery } from "@/lib/client/assurance/queries";
import { getDrill } from "@/lib/services/assurance/drills/read";
import { getAgentTrust } from "@/lib/services/assurance/trust/get";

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
