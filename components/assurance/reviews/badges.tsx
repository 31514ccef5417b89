import { Ban, Check, Hourglass, OctagonAlert, TimerOff, TriangleAlert } from "lucide-react";
import { Badge } from "@/components/shared/ui/badge";
import type { Tone } from "@/components/shared/ui/tone";
import type { FindingCode, HistoryOutcome } from "@/lib/contract/assurance/codes";
import type { ReviewStatus } from "@/lib/contract/assurance/reviews";
import { findingKinds } from "@/lib/domain/assurance/reviews/findings";
import { outcomeWords } from "@/lib/domain/assurance/reviews/words";
import { plural } from "@/lib/domain/shared/format";

const looks: Record<HistoryOutcome, { tone: Tone; Icon: typeof Check }> = {
  failed: { tone: "bad", Icon: OctagonAlert },
  overdue: { tone: "bad", Icon: TimerOff },
  pausing: { tone: "warn", Icon: Hourglass },
  warnings: { tone: "warn", Icon: TriangleAlert },
  clean: { tone: "good", Icon: Check },
  killed: { tone: "neutral", Icon: Ban },
};

export function OutcomeBadge({ outcome }: { outcome: HistoryOutcome }) {
  const { tone, Icon } = looks[outcome];
  return (
    <Badge tone={tone}>
      <Icon aria-hidden />
      {outcomeWords[outcome]}
    </Badge>
  );
}

export function ReviewBadge({ status }: { status: ReviewStatus }) {
  return status === "none" ? null : <Badge tone={status === "open" ? "warn" : "neutral"}>Review {status}</Badge>;
}

/** The codes are in order, the worst first. In a list of holds, more than two titles would bury the worst. */
export function describeFindings(codes: readonly FindingCode[]): string {
  const titles = codes.slice(0, 2).map((code) => findingKinds[code].title);
  const more = codes.length - titles.length;
  return [...titles, ...(more > 0 ? [plural(more, "more finding")] : [])].join(" · ");
}
