import { orNotFound, requireCaller } from "@/app/_server/caller";
import { Prefetched, seed } from "@/app/_server/prefetched";
import { HoldView } from "@/components/holds/hold-view";
import { holdProgressQuery } from "@/lib/client/queries";
import { getHoldProgress } from "@/lib/services/dashboard/hold-progress";

export const metadata = { title: "Hold" };

export default async function HoldPage({ params }: { params: Promise<{ id: string }> }) {
  const progress = await orNotFound(getHoldProgress(await requireCaller(), { holdId: (await params).id }));
  return (
    <Prefetched seeds={[seed(holdProgressQuery(progress.hold.id), progress)]}>
      <HoldView holdId={progress.hold.id} />
    </Prefetched>
  );
}
