"use client";

import { useQuery } from "@tanstack/react-query";
import { AttachedMark } from "@/components/engine/status/attached-mark";
import { ScopeName } from "@/components/engine/status/scope-name";
import { Badge } from "@/components/shared/ui/badge";
import { Button } from "@/components/shared/ui/button";
import { ButtonLink } from "@/components/shared/ui/link";
import { Page, PageHeader } from "@/components/shared/ui/page";
import { Loaded } from "@/components/shared/ui/states";
import { Time } from "@/components/shared/ui/time";
import { useCommand } from "@/components/shared/use-command";
import { closeReviewAction, openReviewAction } from "@/lib/actions/assurance";
import { reviewQuery } from "@/lib/client/assurance/queries";
import { useDenial } from "@/lib/client/shared/viewer";
import type { Review } from "@/lib/contract/assurance/reviews";
import { describePlacer } from "@/lib/domain/engine/views/hold-words";
import { asSentence } from "@/lib/domain/shared/field-problems";
import { shortId } from "@/lib/domain/shared/format";
import { Actions } from "./actions";
import { OutcomeBadge, ReviewBadge } from "./badges";
import { Causes } from "./causes";
import { Checks } from "./checks";
import { ExportMenu } from "./export-menu";
import { Figures } from "./figures";
import { Findings } from "./findings";
import { LeadUpSection } from "./lead-up";
import { useMoments } from "./moment";
import { Playback } from "./playback";
import { Rejections } from "./rejections";
import { Summary } from "./summary";

export function ReviewView({ holdId }: { holdId: string }) {
  return (
    <Page>
      <Loaded query={useQuery(reviewQuery(holdId))}>{(review) => <ReviewSections review={review} />}</Loaded>
    </Page>
  );
}

function ReviewSections({ review }: { review: Review }) {
  const moments = useMoments(review.hold.requestedAt);
  const { leadUp, outcome } = review;
  const before = leadUp && <LeadUpSection leadUp={leadUp} />;
  // A stop that went badly, or is still under way, is more urgent than what led to it.
  const leadUpPlace = !leadUp?.firstSign ? "last" : outcome === "warnings" ? "first" : "second";
  return (
    <>
      <p className="-mb-3 hidden text-ink-soft print:block">
        Pausepoint: review of hold {shortId(review.hold.id)}, placed <Time at={review.hold.createdAt} style="full" />
      </p>
      <Header review={review} />
      {leadUpPlace === "first" && before}
      <Figures report={review} />
      {leadUpPlace === "second" && before}
      <div className="grid gap-4 xl:grid-cols-2">
        <Summary review={review} />
        <Causes report={review} />
      </div>
      <Playback review={review} moments={moments} />
      <Findings review={review} moments={moments} />
      {leadUpPlace === "last" && before}
      <Rejections report={review} moments={moments} />
      <div className="grid items-start gap-4 xl:grid-cols-2">
        <Actions review={review} />
        <Checks review={review} />
      </div>
      <p className="break-before-avoid text-ink-faint text-xs">
        Built from the records as they were at <Time at={review.asOf} style="full" />.
      </p>
    </>
  );
}

function Header({ review }: { review: Review }) {
  const { hold, closedBy, closedAt } = review;
  const why = hold.releaseReason ? `: ${hold.releaseReason}` : "";
  return (
    <PageHeader
      parent={{ href: "/history", label: "History" }}
      title={<ScopeName isPart scope={hold.scope} />}
      status={
        <>
          <OutcomeBadge outcome={review.outcome} />
          {hold.source === "drill" && <Badge>Drill</Badge>}
          {review.figures.runs.attached > 0 && <AttachedMark />}
          <ReviewBadge status={review.status} />
        </>
      }
      description={
        <>
          <p>
            Placed by {describePlacer(hold)} on <Time at={hold.createdAt} />: {hold.reason ?? "no reason given"}
          </p>
          <p className="text-ink-faint text-xs">
            {hold.releasedBy ? asSentence(`Released by ${hold.releasedBy.name}${why}`) : "The hold is still in force."}
            {closedAt && (
              <>
                {" "}
                Review closed by {closedBy?.name} on <Time at={closedAt} />.
              </>
            )}
          </p>
        </>
      }
      actions={
        <>
          {hold.releasedAt === null && <ButtonLink href={`/holds/${hold.id}`}>Live view</ButtonLink>}
          <ExportMenu hold={hold} />
          <StatusButton review={review} />
        </>
      }
    />
  );
}

function StatusButton({ review: { status, hold } }: { review: Review }) {
  const isOpen = status === "open";
  const { send, pending } = useCommand(isOpen ? closeReviewAction : openReviewAction);
  const stands = isOpen && hold.releasedAt === null;
  const denial =
    useDenial("operate") ?? (stands ? "The hold is still in force. Release it with Resume first." : undefined);
  return (
    <Button
      pending={pending}
      disabledReason={denial}
      title={status === "none" ? "An open review is one that somebody should finish." : undefined}
      onClick={() => send({ holdId: hold.id })}
    >
      {{ none: "Mark as open", open: "Close the review", closed: "Reopen" }[status]}
    </Button>
  );
}
