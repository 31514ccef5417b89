import { clsx } from "clsx";
import type { ReactNode } from "react";
import { Card } from "@/components/shared/ui/section";
import { toneSoft, toneText } from "@/components/shared/ui/tone";
import type { Verdict } from "@/lib/domain/assurance/trust/types";
import { verdictLooks } from "./verdict-badge";

/** What a trust page leads with. */
export function Answer({ verdict, headline, children }: { verdict: Verdict; headline: string; children: ReactNode }) {
  const { tone, Icon } = verdictLooks[verdict];
  return (
    <Card className="flex items-start gap-3 p-4">
      <span className={clsx("rounded-lg p-2", toneSoft[tone], toneText[tone])}>
        <Icon aria-hidden className="size-5" />
      </span>
      <div className="wrap-anywhere min-w-0 flex-1">
        <h2 className="font-semibold text-base">{headline}</h2>
        {children}
      </div>
    </Card>
  );
}
