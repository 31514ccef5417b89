"use client";

import { Check, CircleHelp, Hourglass, OctagonAlert, Pause, StepForward, TimerOff, TriangleAlert } from "lucide-react";
import { Badge } from "@/components/shared/ui/badge";
import { Meter } from "@/components/shared/ui/meter";
import type { Tone } from "@/components/shared/ui/tone";
import { useIsStale } from "@/lib/client/shared/live/provider";
import { type HoldStage, stageOf } from "@/lib/domain/engine/views/hold-words";
import type { Hold } from "@/sdk/src/protocol";

const looks: Record<HoldStage | "unknown", { label: string; tone: Tone; Icon: typeof Pause }> = {
  pausing: { label: "Pausing", tone: "warn", Icon: Hourglass },
  overdue: { label: "Overdue", tone: "bad", Icon: TimerOff },
  blocked: { label: "Some blocked", tone: "bad", Icon: OctagonAlert },
  paused: { label: "Holding", tone: "held", Icon: Pause },
  partial: { label: "Holding some", tone: "held", Icon: Pause },
  ramping: { label: "Resuming", tone: "good", Icon: StepForward },
  released: { label: "Released", tone: "neutral", Icon: Check },
  "in doubt": { label: "In doubt", tone: "warn", Icon: TriangleAlert },
  late: { label: "Holding, over budget", tone: "warn", Icon: TimerOff },
  unknown: { label: "Not known", tone: "neutral", Icon: CircleHelp },
};

function useLook(hold: Hold) {
  const isStale = useIsStale();
  if (isStale && hold.releasedAt === null) return looks.unknown;
  const stage = stageOf(hold);
  const isAllBlocked = stage === "blocked" && hold.counts.blocked === hold.counts.total + hold.counts.released;
  return isAllBlocked ? { ...looks.blocked, label: "Blocked" } : looks[stage];
}

export function useStageTone(hold: Hold): Tone {
  return useLook(hold).tone;
}

export function StageBadge({ hold, className }: { hold: Hold; className?: string }) {
  const { label, tone, Icon } = useLook(hold);
  return (
    <Badge tone={tone} className={className}>
      <Icon aria-hidden />
      {label}
    </Badge>
  );
}

export function HoldMeter({ hold: { counts }, className }: { hold: Hold; className?: string }) {
  const parts: { tone: Tone; value: number }[] = [
    { tone: "held", value: counts.paused },
    { tone: "bad", value: counts.blocked },
    { tone: "warn", value: counts.pausing },
  ];
  return <Meter total={counts.total + counts.released} parts={useIsStale() ? [] : parts} className={className} />;
}
