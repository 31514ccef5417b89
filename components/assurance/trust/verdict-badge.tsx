import { type LucideIcon, ShieldAlert, ShieldCheck, ShieldQuestion, ShieldX } from "lucide-react";
import { Badge } from "@/components/shared/ui/badge";
import type { Tone } from "@/components/shared/ui/tone";
import type { Verdict } from "@/lib/domain/assurance/trust/types";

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
