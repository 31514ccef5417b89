import { CalendarX, Check, CircleHelp, Hourglass, type LucideIcon, X } from "lucide-react";
import { AttachedMark } from "@/components/engine/status/attached-mark";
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

/** Badges beside a drill's result, which say that it had attached runs, started late or ran through an outage. */
export function DrillCaveats({ drill: { status, attachedRuns, delay, outages } }: { drill: Drill }) {
  return (
    <>
      {attachedRuns > 0 && <AttachedMark />}
      {delay && status !== "missed" && <Badge tone="warn">Late</Badge>}
      {outages.length > 0 && <Badge tone="warn">Outage</Badge>}
    </>
  );
}
