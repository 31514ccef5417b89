import { requireCaller } from "@/app/_server/caller";
import { Prefetched, seed } from "@/app/_server/prefetched";
import { FollowUpsView } from "@/components/reviews/follow-ups";
import { followUpsQuery } from "@/lib/client/review-queries";
import { getFollowUps } from "@/lib/services/reviews/follow-ups";

export const metadata = { title: "Follow-ups" };

export default async function FollowUpsPage() {
  return (
    <Prefetched seeds={[seed(followUpsQuery, await getFollowUps(await requireCaller()))]}>
      <FollowUpsView />
    </Prefetched>
  );
}
