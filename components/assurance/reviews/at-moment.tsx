"use client";

import { describeHowItStopped } from "@/components/engine/holds/lane-detail";
import { BurnBar, BurnFigure } from "@/components/engine/status/budget-burn";
import { RunLink } from "@/components/engine/status/run-link";
import { Badge } from "@/components/shared/ui/badge";
import { Table, Td, Th, Tr } from "@/components/shared/ui/table";
import { Time } from "@/components/shared/ui/time";
import type { Tone } from "@/components/shared/ui/tone";
import type { HoldReport, ReviewLane } from "@/lib/contract/assurance/report";
import { ifReached, laneStateAt, type PlaybackState, tallyAt } from "@/lib/domain/assurance/reviews/playback";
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
  ended: { label: "Ended", tone: "neutral" },
};

export function TallyAtMoment({ report: { replay, hold }, moment }: { report: HoldReport; moment: number }) {
  const tally = tallyAt(replay.tallies, moment);
  const counts = (Object.keys(looks) as PlaybackState[]).flatMap((state) =>
    tally[state] > 0 ? `${formatCount(tally[state])} ${looks[state].label.toLowerCase()}` : [],
  );
  const placedAt = Date.parse(hold.requestedAt);
  return (
    <div className="min-w-0">
      <h3 className="font-semibold text-base">{counts.join(" · ") || "No runs held"}</h3>
      <p className="text-ink-faint text-xs">
        At {sincePlaced(moment, placedAt)}, <Time at={moment} style="precise" />
        {replay.sampled && `. Counted at ${sincePlaced(Date.parse(tally.at), placedAt)}`}
      </p>
    </div>
  );
}

function whilePausing({ pause, effects, worker }: ReviewLane, moment: number): string {
  if (!ifReached(pause.signalledAt, moment)) return `Not acknowledged${worker ? ` by ${worker}` : ""}`;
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
  return describeHowItStopped(pause);
}

export function RunsAtMoment({ lanes, moment }: { lanes: readonly ReviewLane[]; moment: number }) {
  return (
    <Table label="Runs at this moment" className="table-fixed">
      <thead>
        <tr>
          <Th className="sm:w-44 lg:w-52">Run</Th>
          <Th className="w-32">State</Th>
          <Th className="max-sm:hidden">Detail</Th>
          <Th className="w-[30%] max-sm:hidden">Time to stop</Th>
        </tr>
      </thead>
      <tbody>
        {lanes.map((lane) => (
          <RunAtMoment key={lane.runId} lane={lane} moment={moment} />
        ))}
      </tbody>
    </Table>
  );
}

function RunAtMoment({ lane, moment }: { lane: ReviewLane; moment: number }) {
  const { pause } = lane;
  const state = laneStateAt(lane, moment);
  const detail = detailOf(lane, state, moment);
  const soFar = {
    ...pause,
    signalledAt: ifReached(pause.signalledAt, moment),
    drainedAt: ifReached(pause.drainedAt, moment),
    stoppedAt: ifReached(pause.stoppedAt, moment),
  };
  return (
    <Tr className="break-inside-avoid">
      <Td>
        <RunLink run={{ id: lane.runId, agent: lane.agent }} />
        <div className="truncate text-ink-soft text-xs sm:hidden">{detail}</div>
      </Td>
      <Td>{state && <Badge tone={looks[state].tone}>{looks[state].label}</Badge>}</Td>
      <Td title={detail} className="truncate text-ink-soft max-sm:hidden print:whitespace-normal">
        {detail}
      </Td>
      <Td className="max-sm:hidden">
        {state && (
          <div className="flex items-center gap-3">
            <BurnBar pause={soFar} at={moment} />
            <span className="w-24 shrink-0 text-right text-ink-soft text-xs">
              <BurnFigure pause={soFar} at={moment} />
            </span>
          </div>
        )}
      </Td>
    </Tr>
  );
}
