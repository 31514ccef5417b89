import { CalendarX, Check, CircleHelp, Hourglass, type LucideIcon, X } from "lucide-react";
import { Badge } from "@/components/shared/ui/badge";
import type { Tone } from "@/components/shared/ui/tone";
import type { DrillStatus } from "@/lib/contract/assurance/codes";
import type { Drill } from "@/lib/contract/assurance/drills";

export const drillLooks: Record<DrillStatus, { label: string; tone: Tone; Icon: LucideIcon }> = {
  running: { label: "Running", tone: "held", Icon: Hourglass },
  passed: { label: "Passed", tone: "good", Icon: Check },
  failed: { label: "Failed", tone: "bad", Icon: X },
  inconclusive: { label: "Inconclusive", tone: "neutral", Icon: CircleHelp },
  missed: { label: "Missed", tone: "warn", Icon: CalendarX },
};

export function DrillBadge({ status }: { status: DrillStatus }) {
  const { label, tone, Icon } = drillLooks[status];
  return (
    <Badge tone={tone}>
      <Icon aria-hidden />
      {label}
    </Badge>
  );
}

/** Badges beside a drill's result, which say that it started late or that a server outage interrupted it. */
export function DrillCaveats({ drill: { status, delay, outages } }: { drill: Drill }) {
  return (
    <>
      {delay && status !== "missed" && <Badge tone="warn">Late</Badge>}
      {outages.length > 0 && <Badge tone="warn">Outage</Badge>}
    </>
  );
}
