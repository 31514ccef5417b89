import { Ban, Check, Hourglass, OctagonAlert, TimerOff, TriangleAlert } from "lucide-react";
import { Badge } from "@/components/shared/ui/badge";
import type { Tone } from "@/components/shared/ui/tone";
import type { FindingCode, HistoryOutcome } from "@/lib/contract/assurance/codes";
import type { ReviewStatus } from "@/lib/contract/assurance/reviews";
import { findingKinds } from "@/lib/domain/assurance/reviews/findings";
import { outcomeWords } from "@/lib/domain/assurance/reviews/words";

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

export function describeFindings(codes: readonly FindingCode[]): string {
  return codes.map((code) => findingKinds[code].title).join(" · ");
}
