import { Prefetched, seed } from "@/app/_server/prefetched";
import { FollowUpsView } from "@/components/assurance/reviews/follow-ups";
import { requireCaller } from "@/lib/actions/shared/caller";
import { followUpsQuery } from "@/lib/client/assurance/queries";
import { getFollowUps } from "@/lib/services/assurance/reviews/follow-ups";

export const metadata = { title: "Follow-ups" };

export default async function FollowUpsPage() {
  return (
    <Prefetched seeds={[seed(followUpsQuery, await getFollowUps(await requireCaller()))]}>
      <FollowUpsView />
    </Prefetched>
  );
}
