"use client";

import type { LaneWords } from "@/components/engine/drain/lane-row";
import { describeHowItStopped } from "@/components/engine/holds/lane-detail";
import { AttachedMark } from "@/components/engine/status/attached-mark";
import { BurnFigure } from "@/components/engine/status/budget-burn";
import { Badge } from "@/components/shared/ui/badge";
import { Time } from "@/components/shared/ui/time";
import type { Tone } from "@/components/shared/ui/tone";
import { useIsStale } from "@/lib/client/shared/live/provider";
import type { HoldReport, ReviewLane, Tally } from "@/lib/contract/assurance/report";
import {
  ifReached,
  isOver,
  laneStateAt,
  lastMomentOf,
  type PlaybackState,
  tallyAt,
} from "@/lib/domain/assurance/reviews/playback";
import { formatCount, formatDuration } from "@/lib/domain/shared/format";
import { sincePlaced } from "./moment";

/** These say "Stopped" and never "Paused", because they describe the past, and a stopped run may have been blocked. */
const looks: Record<PlaybackState, { label: string; tone: Tone }> = {
  pausing: { label: "Pausing", tone: "warn" },
  stopped: { label: "Stopped", tone: "held" },
  resuming: { label: "Resuming", tone: "good" },
  resumed: { label: "Resumed", tone: "good" },
  resumeFailed: { label: "Failed to resume", tone: "bad" },
  interrupted: { label: "Interrupted", tone: "neutral" },
  released: { label: "Released", tone: "neutral" },
  ended: { label: "Ended", tone: "neutral" },
};

function describeTally(tally: Tally): string {
  const counts = (Object.keys(looks) as PlaybackState[]).flatMap((state) =>
    tally[state] > 0 ? `${formatCount(tally[state])} ${looks[state].label.toLowerCase()}` : [],
  );
  return counts.join(" · ") || "No runs held";
}

export function TallyAtMoment(props: { report: HoldReport; moment: number; isDeadline: boolean }) {
  const { report, moment, isDeadline } = props;
  const tally = tallyAt(report.replay.tallies, moment);
  const placedAt = Date.parse(report.hold.requestedAt);
  return (
    <div className="min-w-0">
      <h3 className="font-semibold text-base">{describeTally(tally)}</h3>
      <p className="text-ink-faint text-xs">
        At {isDeadline && "the deadline, "}
        {sincePlaced(moment, placedAt)}, <Time at={moment} style="precise" />
        {report.replay.sampled && `. Counted at ${sincePlaced(Date.parse(tally.at), placedAt)}`}
      </p>
    </div>
  );
}

export function TallyAtEnd({ report }: { report: HoldReport }) {
  const whileStanding = useIsStale() ? "When last seen" : "So far";
  return (
    <div className="min-w-0">
      <h3 className="font-semibold text-base">{describeTally(tallyAt(report.replay.tallies, lastMomentOf(report)))}</h3>
      <p className="text-ink-faint text-xs">{isOver(report) ? "At the end of the hold" : whileStanding}</p>
    </div>
  );
}

function whilePausing({ pause, effects, worker }: ReviewLane, moment: number): string {
  if (!ifReached(pause.signalledAt, moment))
    return pause.attached ? "The hold had yet to shut its gate" : `Not acknowledged${worker ? ` by ${worker}` : ""}`;
  if (ifReached(pause.drainedAt, moment)) return "Storing its checkpoint";
  const awaited = effects.findLast(({ endedAt }) => !ifReached(endedAt, moment));
  if (!awaited) return "Draining";
  return `Waiting on ${awaited.name}, in flight for ${formatDuration(moment - Date.parse(awaited.startedAt))}`;
}

function detailOf(lane: ReviewLane, state: PlaybackState | null, moment: number): string {
  const { pause, ended } = lane;
  if (state === null) return "The hold had not reached it";
  if (state === "pausing") return whilePausing(lane, moment);
  if (state === "resumeFailed") return pause.resumeFailure ?? "";
  if (state === "interrupted") return "Paused again or ended before it showed progress";
  if (state === "resuming")
    return ifReached(pause.resumeStartedAt, moment) ? "Taken by a worker" : "Waiting for a worker";
  if (state === "ended" && ended?.at !== pause.stoppedAt) return `It was ${ended?.status} while stopped`;
  if (state === "stopped" && ifReached(pause.releasedAt, moment)) return "Released, but blocked";
  return describeHowItStopped(pause);
}

/** What stands beside a run's bars at a moment of the playback. */
export function wordsAtMoment(lane: ReviewLane, moment: number): LaneWords {
  const { pause } = lane;
  const state = laneStateAt(lane, moment);
  const soFar = {
    ...pause,
    signalledAt: ifReached(pause.signalledAt, moment),
    drainedAt: ifReached(pause.drainedAt, moment),
    stoppedAt: ifReached(pause.stoppedAt, moment),
  };
  return {
    state: (
      <span className="inline-flex gap-1">
        {pause.attached && <AttachedMark compact />}
        {state && <Badge tone={looks[state].tone}>{looks[state].label}</Badge>}
      </span>
    ),
    detail: detailOf(lane, state, moment),
    time: state && <BurnFigure pause={soFar} at={moment} />,
  };
}
