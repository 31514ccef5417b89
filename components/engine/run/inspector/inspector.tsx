"use client";

import { ChevronLeft, ChevronRight, X } from "lucide-react";
import { markOf } from "@/components/engine/run/shared/marks";
import { INSPECTOR_ID, useSelection } from "@/components/engine/run/shared/use-selection";
import { Button } from "@/components/shared/ui/button";
import { Section } from "@/components/shared/ui/section";
import type { TimelineData } from "@/lib/client/engine/run/timeline";
import type { Activity } from "@/lib/domain/engine/timeline/activities";
import type { RunSummary } from "@/sdk/src/protocol";
import { ActivityList } from "./activity-list";
import { ActivityPanel } from "./activity-panel";

const LATEST_LISTED = 10;

/** The details of the mark selected on the timeline, or the latest activities if none is selected. */
export function Inspector({ run, timeline }: { run: RunSummary; timeline: TimelineData }) {
  const { selectedId } = useSelection();
  const activity = selectedId === null ? undefined : timeline.activities.findLast(({ id }) => id === selectedId);
  return (
    <div id={INSPECTOR_ID} tabIndex={-1} className="@container min-w-0 outline-none">
      {activity ? <Selected run={run} activity={activity} timeline={timeline} /> : <Latest timeline={timeline} />}
    </div>
  );
}

function Selected({ run, activity, timeline }: { run: RunSummary; activity: Activity; timeline: TimelineData }) {
  const { select, inspect } = useSelection();
  const lane = timeline.activities.filter(({ track }) => track === activity.track);
  const place = lane.indexOf(activity);
  const steps = [
    { label: "Previous in this lane", icon: <ChevronLeft />, to: lane[place - 1] },
    { label: "Next in this lane", icon: <ChevronRight />, to: lane[place + 1] },
  ];
  return (
    <Section
      title={<span aria-live="polite">{markOf(activity).name}</span>}
      actions={
        <div className="flex">
          {steps.map(({ label, icon, to }) => (
            <Button
              key={label}
              variant="ghost"
              size="icon"
              aria-label={label}
              title={label}
              icon={icon}
              disabledReason={to ? undefined : "There are no more in this lane."}
              onClick={() => to && select(to.id)}
            />
          ))}
          <Button
            variant="ghost"
            size="icon"
            aria-label="Close the inspector"
            icon={<X />}
            onClick={() => inspect(null)}
          />
        </div>
      }
    >
      <div key={activity.id} className="flex flex-col gap-4">
        <ActivityPanel run={run} activity={activity} timeline={timeline} />
      </div>
    </Section>
  );
}

function Latest({ timeline: { activities } }: { timeline: TimelineData }) {
  const { inspect } = useSelection();
  const checkpoint = activities.findLast(({ track }) => track === "checkpoints");
  const latest = activities.slice(-3 * LATEST_LISTED).filter(({ track }) => track !== "steps");
  return (
    <Section
      title="Latest"
      description="Pick a row, or a mark on the timeline, to inspect it."
      actions={
        <Button
          size="sm"
          disabledReason={checkpoint ? undefined : "It has no checkpoint yet."}
          onClick={() => checkpoint && inspect(checkpoint.id)}
        >
          Latest checkpoint
        </Button>
      }
    >
      <ActivityList label="Latest, newest first" activities={latest.slice(-LATEST_LISTED).reverse()} />
    </Section>
  );
}
