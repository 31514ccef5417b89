import { Prefetched, seed } from "@/app/_server/prefetched";
import { ReviewView } from "@/components/assurance/reviews/review-view";
import { orNotFound, requireCaller } from "@/lib/actions/shared/caller";
import { reviewQuery } from "@/lib/client/assurance/queries";
import { getReview } from "@/lib/services/assurance/reviews/get";

export const metadata = { title: "Review" };

export default async function ReviewPage({ params }: { params: Promise<{ id: string }> }) {
  const review = await orNotFound(getReview(await requireCaller(), { holdId: (await params).id }));
  return (
    <Prefetched seeds={[seed(reviewQuery(review.hold.id), review)]}>
      <ReviewView key={review.hold.id} holdId={review.hold.id} />
    </Prefetched>
  );
}
