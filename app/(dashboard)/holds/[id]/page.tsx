import { Prefetched, seed } from "@/app/_server/prefetched";
import { HoldView } from "@/components/engine/holds/hold-view";
import { orNotFound, requireCaller } from "@/lib/actions/shared/caller";
import { holdProgressQuery } from "@/lib/client/engine/queries";
import { getHoldProgress } from "@/lib/services/engine/dashboard/hold-progress";

export const metadata = { title: "Hold" };

export default async function HoldPage({ params }: { params: Promise<{ id: string }> }) {
  const progress = await orNotFound(getHoldProgress(await requireCaller(), { holdId: (await params).id }));
  return (
    <Prefetched seeds={[seed(holdProgressQuery(progress.hold.id), progress)]}>
      <HoldView holdId={progress.hold.id} />
    </Prefetched>
  );
}
