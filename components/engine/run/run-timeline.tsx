"use client";

import { useMemo, useState } from "react";
import { callInFlight, lanesOf } from "@/components/engine/run/shared/marks";
import { useSelection } from "@/components/engine/run/shared/use-selection";
import { Timeline } from "@/components/shared/timeline/timeline";
import { Button } from "@/components/shared/ui/button";
import { Input } from "@/components/shared/ui/field";
import { Form } from "@/components/shared/ui/form";
import { toast } from "@/components/shared/ui/toast";
import type { TimelineData } from "@/lib/client/engine/run/timeline";
import { useIsStale, useNow } from "@/lib/client/shared/live/provider";
import { busyIntervals } from "@/lib/domain/engine/timeline/activities";
import type { RunSummary } from "@/sdk/src/protocol";

/** Past this many activities, a second moves the marks by too little to be worth drawing more often. */
const MANY_ACTIVITIES = 3000;

/** Throttles a value: gives what `value` was when `tick` last changed, or the current value if `tick` is null. */
function useThrottled<Value>(value: Value, tick: number | null): Value {
  const [kept, keep] = useState({ value, tick });
  if (tick !== kept.tick) keep({ value, tick });
  return tick === null || tick !== kept.tick ? value : kept.value;
}

export function RunTimeline({ run, timeline }: { run: RunSummary; timeline: TimelineData }) {
  const { selectedId, select } = useSelection();
  const isStale = useIsStale();
  const isLive = run.finishedAt === null && !isStale;
  const isLong = timeline.activities.length > MANY_ACTIVITIES;
  const everyMs = isLong ? 1000 : 200;
  const now = Math.floor(useNow(isLive ? everyMs : null) / everyMs) * everyMs;
  const [activities, inFlight] = useThrottled(
    [timeline.activities, run.inFlight] as const,
    isLive && isLong ? now : null,
  );

  const calls = useMemo(() => inFlight.filter(({ kind }) => kind === "call").map(callInFlight), [inFlight]);
  const lanes = useMemo(() => lanesOf(activities, calls), [activities, calls]);
  const busy = useMemo(
    () => [...busyIntervals(activities), ...calls.map(({ start }) => ({ start, end: Number.POSITIVE_INFINITY }))],
    [activities, calls],
  );
  const start = Date.parse(run.createdAt);
  const lastKnown = useMemo(
    () => activities.reduce((last, activity) => Math.max(last, activity.end ?? activity.start), start),
    [activities, start],
  );

  function goToStep(step: number) {
    const activity = timeline.activities.findLast(({ subject }) => subject.type === "step" && subject.step === step);
    if (activity) select(activity.id);
    else toast(`This run has no step ${step}.`);
  }

  /** A call in flight has no activity yet: its step stands in for it. */
  const selectMark = (id: string) => (calls.some((call) => call.id === id) ? goToStep(run.step) : select(id));

  return (
    <Timeline
      lanes={lanes}
      busy={busy}
      extent={{ start, end: isLive ? Math.max(now, lastKnown) : lastKnown }}
      selectedId={selectedId}
      onSelect={selectMark}
      heading={
        <div className="flex flex-1 basis-56 items-center justify-between">
          <h2 className="font-medium">Timeline</h2>
          <Form draft={null} className="flex items-center gap-1" onSubmit={(field) => goToStep(Number(field("step")))}>
            <Input
              name="step"
              type="number"
              min={0}
              required
              aria-label="Step number"
              placeholder="Step"
              className="h-7! w-20 text-xs"
            />
            <Button type="submit" variant="ghost" size="sm">
              Go
            </Button>
          </Form>
        </div>
      }
    />
  );
}
