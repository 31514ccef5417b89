import { useQuery } from "@tanstack/react-query";
import { PauseFacts, upToDate } from "@/components/engine/run/shared/pause-facts";
import { BudgetBurn } from "@/components/engine/status/budget-burn";
import { Fact, Facts } from "@/components/shared/ui/facts";
import { Loaded } from "@/components/shared/ui/states";
import { Time } from "@/components/shared/ui/time";
import { pauseQuery } from "@/lib/client/engine/run/queries";
import { pausesRevision } from "@/lib/client/engine/run/timeline";
import type { ActivityDetail, ActivityOf, TimelineOutline } from "@/lib/contract/engine/timeline";
import { wordsForEvent } from "@/lib/domain/engine/timeline/event-words";
import type { RunSummary } from "@/sdk/src/protocol";
import { ActivityList } from "./activity-list";
import { CheckpointPanel } from "./checkpoint-panel";
import { OperationPanel } from "./operation-panel";
import { SpanFacts } from "./span-facts";

const endedByWords: Record<NonNullable<ActivityOf<"worker">["subject"]["endedBy"]>, string> = {
  pause: "It stopped for a pause",
  handover: "The worker handed it back",
  park: "It was only waiting, so the worker freed its slot",
  retry: "Its code threw",
  blocked: "It was blocked",
  killed: "It was killed",
  aborted: "Its effects were aborted",
  lost: "The worker was lost",
};

export function ActivityPanel({
  run,
  detail: { activity, parts, hasMoreParts, lastAttempt },
  timeline,
}: {
  run: RunSummary;
  detail: ActivityDetail;
  timeline: TimelineOutline;
}) {
  const { subject, start, end } = activity;
  const span = <SpanFacts start={start} end={end} />;
  switch (subject.type) {
    case "checkpoint":
      return <CheckpointPanel run={run} saved={subject} at={start} />;
    case "operation":
      return (
        <OperationPanel
          run={run}
          operationId={subject.operationId}
          activity={activity}
          latest={lastAttempt ?? activity}
          timeline={timeline}
        />
      );
    case "pause":
      return <PausePanel run={run} pauseId={subject.pauseId} timeline={timeline} />;
    case "step":
      return (
        <>
          <Facts>{span}</Facts>
          <ActivityList label={`In step ${subject.step}`} activities={parts} />
          {hasMoreParts && (
            <p className="text-ink-faint">It has more operations. Zoom in on the timeline for the rest.</p>
          )}
        </>
      );
    case "worker":
      return (
        <Facts>
          {span}
          <Fact label="Version and build">{`${subject.version}, ${subject.build ?? "no build given"}`}</Fact>
          <Fact label="Epoch">{subject.epoch}</Fact>
          {subject.endedBy && <Fact label="Why it ended">{endedByWords[subject.endedBy]}</Fact>}
        </Facts>
      );
    case "lease":
      return <Facts>{span}</Facts>;
    case "event": {
      const { detail } = wordsForEvent(subject);
      return (
        <>
          {detail && <p className="wrap-anywhere whitespace-pre-wrap">{detail}</p>}
          <Facts>
            <Fact label="When">
              <Time at={start} />
            </Fact>
            {subject.event.actor && <Fact label="By">{subject.event.actor.name}</Fact>}
          </Facts>
        </>
      );
    }
  }
}

function PausePanel({ run, pauseId, timeline }: { run: RunSummary; pauseId: string; timeline: TimelineOutline }) {
  return (
    <Loaded query={useQuery(pauseQuery(run.id, pauseId, pausesRevision(timeline)))}>
      {(pause) => (
        <>
          <BudgetBurn pause={pause} />
          <PauseFacts pause={upToDate(pause, run)} />
        </>
      )}
    </Loaded>
  );
}
