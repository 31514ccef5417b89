import type { Metadata } from "next";
import { requireCaller } from "@/app/_server/caller";
import { Prefetched, seed } from "@/app/_server/prefetched";
import { Page, PageHeader } from "@/components/ui/page";
import { Card } from "@/components/ui/section";
import { WorkerTable } from "@/components/workers/worker-table";
import { workersQuery } from "@/lib/client/agent-queries";
import { listWorkers } from "@/lib/services/workers/list";

export const metadata: Metadata = { title: "Workers" };

export default async function Workers() {
  const workers = await listWorkers(await requireCaller(), {});
  return (
    <Prefetched seeds={[seed(workersQuery(), workers)]}>
      <Page>
        <PageHeader
          title="Workers"
          description="Your processes that run agents: all that are connected, then the last 20 to go. Drain one before you replace it."
        />
        <Card>
          <WorkerTable />
        </Card>
      </Page>
    </Prefetched>
  );
}
