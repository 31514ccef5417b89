import { clsx } from "clsx";
import { type LucideIcon, ShieldAlert, ShieldCheck, ShieldQuestion, ShieldX } from "lucide-react";
import type { ReactNode } from "react";
import { Badge } from "@/components/shared/ui/badge";
import { Card } from "@/components/shared/ui/section";
import type { Tone } from "@/components/shared/ui/tone";
import { toneSoft, toneText } from "@/components/shared/ui/tone";
import type { Verdict } from "@/lib/contract/assurance/codes";

export const verdictLooks: Record<Verdict, { label: string; tone: Tone; Icon: LucideIcon }> = {
  broken: { label: "Broken", tone: "bad", Icon: ShieldX },
  unproven: { label: "Unproven", tone: "neutral", Icon: ShieldQuestion },
  at_risk: { label: "At risk", tone: "warn", Icon: ShieldAlert },
  trusted: { label: "Trusted", tone: "good", Icon: ShieldCheck },
};

export function VerdictBadge({ verdict }: { verdict: Verdict }) {
  const { label, tone, Icon } = verdictLooks[verdict];
  return (
    <Badge tone={tone}>
      <Icon aria-hidden />
      {label}
    </Badge>
  );
}

/** The card at the top of a trust page, with its verdict. */
export function VerdictCard({
  verdict,
  headline,
  aside,
  children,
}: {
  verdict: Verdict;
  headline: string;
  /** It shares the headline's line, so that the page below does not move when it comes or goes. */
  aside?: ReactNode;
  children: ReactNode;
}) {
  const { tone, Icon } = verdictLooks[verdict];
  return (
    <Card className="flex items-start gap-3 p-4">
      <span className={clsx("rounded-lg p-2", toneSoft[tone], toneText[tone])}>
        <Icon aria-hidden className="size-5" />
      </span>
      <div className="wrap-anywhere min-w-0 flex-1">
        <div className="flex flex-wrap items-baseline gap-x-3">
          <h2 className="font-semibold text-base">{headline}</h2>
          {aside && <p className="text-ink-soft">{aside}</p>}
        </div>
        {children}
      </div>
    </Card>
  );
}
