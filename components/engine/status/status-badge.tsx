"use client";

import {
  Ban,
  Check,
  CircleHelp,
  Clock,
  Hourglass,
  OctagonAlert,
  Pause,
  Play,
  Repeat,
  StepForward,
  TriangleAlert,
  X,
} from "lucide-react";
import { Badge } from "@/components/shared/ui/badge";
import type { Tone } from "@/components/shared/ui/tone";
import { useIsStale } from "@/lib/client/shared/live/provider";
import { statusHidesDoubt } from "@/lib/domain/engine/model/doubt";
import { isFinished, type RunStatus, type RunSummary } from "@/sdk/src/protocol";

export const statusLooks: Record<RunStatus, { label: string; tone: Tone; Icon: typeof Play }> = {
  queued: { label: "Queued", tone: "neutral", Icon: Clock },
  running: { label: "Running", tone: "good", Icon: Play },
  pausing: { label: "Pausing", tone: "warn", Icon: Hourglass },
  paused: { label: "Paused", tone: "held", Icon: Pause },
  resuming: { label: "Resuming", tone: "good", Icon: StepForward },
  blocked: { label: "Blocked", tone: "bad", Icon: OctagonAlert },
  completed: { label: "Completed", tone: "neutral", Icon: Check },
  failed: { label: "Failed", tone: "bad", Icon: X },
  killed: { label: "Killed", tone: "neutral", Icon: Ban },
};

/** On a stale page, a state that may have changed since is put in the past tense and loses its colour. */
export function StatusBadge({ run }: { run: RunSummary }) {
  // During an upgrade a 0.1.0 replica may answer, with no doubts. That must not take down the header and its Pause.
  const { status, overdue, doubts = [] } = run;
  const isStale = useIsStale();
  const { tone, Icon } = statusLooks[status];
  const label = run.session && status === "paused" ? "Tools paused" : statusLooks[status].label;
  if (isStale && !isFinished(status)) {
    return (
      <Badge className="outline-dashed outline-1 outline-line-strong">
        <CircleHelp aria-hidden />
        Was {status}
      </Badge>
    );
  }
  if (statusHidesDoubt(status, doubts)) {
    return (
      <Badge tone="warn">
        <TriangleAlert aria-hidden />
        {label}, in doubt
      </Badge>
    );
  }
  if (status === "running" && run.session?.waitingRepeats) {
    return (
      <Badge tone="warn">
        <TriangleAlert aria-hidden />
        {label}, repeat held
      </Badge>
    );
  }
  if (tone === "good" && run.repeating && !overdue) {
    return (
      <Badge tone="warn">
        <Repeat aria-hidden />
        {label}, repeating
      </Badge>
    );
  }
  return (
    <Badge tone={overdue ? "bad" : tone}>
      <Icon aria-hidden />
      {overdue ? `${label}, overdue` : label}
    </Badge>
  );
}
