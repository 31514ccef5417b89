import { clsx } from "clsx";
import { Ban, Clock, type LucideIcon, ShieldAlert, ShieldEllipsis } from "lucide-react";
import { drillLooks } from "@/components/assurance/drills/shared/drill-badge";
import { type Tone, toneText } from "@/components/shared/ui/tone";
import type { CalendarState } from "@/lib/contract/assurance/codes";

export const calendarLooks: Record<CalendarState, { tone: Tone; Icon: LucideIcon }> = {
  ...drillLooks,
  coming: { tone: "neutral", Icon: Clock },
  cannot_run: { tone: "warn", Icon: Ban },
  lapses: { tone: "warn", Icon: ShieldAlert },
  renewal_due: { tone: "neutral", Icon: ShieldEllipsis },
};

export function Mark({ state, className }: { state: CalendarState; className?: string }) {
  const { tone, Icon } = calendarLooks[state];
  return <Icon aria-hidden className={clsx("shrink-0", toneText[tone], className ?? "size-3")} />;
}

/** The pattern of a blackout. It is not a colour, since a blackout is not a state of anything. */
export const hatching = "bg-[repeating-linear-gradient(135deg,var(--color-line)_0_1.5px,transparent_1.5px_6px)]";

export function BlackoutSwatch({ className }: { className?: string }) {
  return (
    <span aria-hidden className={clsx("size-3.5 shrink-0 rounded-sm border border-line-strong", hatching, className)} />
  );
}
