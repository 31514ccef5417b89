import type { Metadata } from "next";
import { Prefetched, seed } from "@/app/_server/prefetched";
import { WorkerTable } from "@/components/engine/workers/worker-table";
import { Page, PageHeader } from "@/components/shared/ui/page";
import { Card } from "@/components/shared/ui/section";
import { requireCaller } from "@/lib/actions/shared/caller";
import { workersQuery } from "@/lib/client/engine/queries";
import { listWorkers } from "@/lib/services/engine/workers/list";

export const metadata: Metadata = { title: "Workers" };

export default async function Workers() {
  const workers = await listWorkers(await requireCaller(), {});
  return (
    <Prefetched seeds={[seed(workersQuery(), workers)]}>
      <Page>
        <PageHeader
          title="Workers"
          description="Your processes that run agents: every connected one, then the last 20 that disconnected. Drain a worker before you replace it."
        />
        <Card>
          <WorkerTable />
        </Card>
      </Page>
    </Prefetched>
  );
}
