"use client";

import { ChevronLeft, ChevronRight, X } from "lucide-react";
import { markOf } from "@/components/engine/run/shared/marks";
import { INSPECTOR_ID, useSelection } from "@/components/engine/run/shared/use-selection";
import { Button } from "@/components/shared/ui/button";
import { Notice } from "@/components/shared/ui/notice";
import { Section } from "@/components/shared/ui/section";
import { LoadingState } from "@/components/shared/ui/states";
import type { ActivityDetail, TimelineOutline } from "@/lib/contract/engine/timeline";
import { checkpointActivityId } from "@/lib/domain/engine/timeline/activities";
import type { RunSummary } from "@/sdk/src/protocol";
import { ActivityList } from "./activity-list";
import { ActivityPanel } from "./activity-panel";

/** The details of the mark selected on the timeline, or the latest activities if none is selected. */
export function Inspector({ run, timeline }: { run: RunSummary; timeline: TimelineOutline }) {
  const { selectedId, detail, error } = useSelection();
  return (
    <div id={INSPECTOR_ID} tabIndex={-1} className="@container flex min-w-0 flex-col gap-4 outline-none">
      {error && !detail && (
        <Notice tone="warn" title="The selected mark cannot be shown">
          {error.message}
        </Notice>
      )}
      {detail ? (
        <Selected run={run} detail={detail} timeline={timeline} />
      ) : selectedId === null || error ? (
        <Latest run={run} timeline={timeline} />
      ) : (
        <Section title="Selected mark" flush>
          <LoadingState />
        </Section>
      )}
    </div>
  );
}

function Selected({ run, detail, timeline }: { run: RunSummary; detail: ActivityDetail; timeline: TimelineOutline }) {
  const { selectedId, find, inspect } = useSelection();
  const { activity } = detail;
  const from = selectedId ?? activity.id;
  const steps = [
    { label: "Previous in this lane", icon: <ChevronLeft />, target: { previousTo: from } },
    { label: "Next in this lane", icon: <ChevronRight />, target: { nextAfter: from } },
  ];
  return (
    <Section
      title={<span aria-live="polite">{markOf(activity).name}</span>}
      actions={
        <div className="flex">
          {steps.map(({ label, icon, target }) => (
            <Button
              key={label}
              variant="ghost"
              size="icon"
              aria-label={label}
              title={label}
              icon={icon}
              onClick={() => find(target, "There are no more in this lane.")}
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
        <ActivityPanel run={run} detail={detail} timeline={timeline} />
      </div>
    </Section>
  );
}

function Latest({ run, timeline: { latest, checkpoints } }: { run: RunSummary; timeline: TimelineOutline }) {
  const { inspect } = useSelection();
  return (
    <Section
      title="Latest"
      description="Pick a row, or a mark on the timeline, to inspect it."
      actions={
        !run.session && (
          <Button
            size="sm"
            disabledReason={checkpoints > 0 ? undefined : "It has no checkpoint yet."}
            onClick={() => inspect(checkpointActivityId(checkpoints))}
          >
            Latest checkpoint
          </Button>
        )
      }
    >
      <ActivityList label="Latest, newest first" activities={latest} />
    </Section>
  );
}
