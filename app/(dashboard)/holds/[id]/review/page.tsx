import { orNotFound, requireCaller } from "@/app/_server/caller";
import { Prefetched, seed } from "@/app/_server/prefetched";
import { ReviewView } from "@/components/reviews/review-view";
import { reviewQuery } from "@/lib/client/review-queries";
import { getReview } from "@/lib/services/reviews/get";

export const metadata = { title: "Review" };

export default async function ReviewPage({ params }: { params: Promise<{ id: string }> }) {
  const review = await orNotFound(getReview(await requireCaller(), { holdId: (await params).id }));
  return (
    <Prefetched seeds={[seed(reviewQuery(review.hold.id), review)]}>
      <ReviewView key={review.hold.id} holdId={review.hold.id} />
    </Prefetched>
  );
}
