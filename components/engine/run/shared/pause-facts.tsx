import { Fact, Facts } from "@/components/shared/ui/facts";
import { TextLink } from "@/components/shared/ui/link";
import { Time } from "@/components/shared/ui/time";
import { describeOutcome } from "@/lib/client/engine/run/pause-words";
import type { PauseDetail } from "@/lib/contract/engine/pauses";
import { formatDuration, plural } from "@/lib/domain/shared/format";
import type { Pause, RunSummary } from "@/sdk/src/protocol";

/**
 * Overlays a fetched pause with the copy in the run's summary, which is always current. The list of pauses is fetched
 * again only after one of the run's own events, and a descendant's doubt creates no such event.
 */
export function upToDate(pause: PauseDetail, { pause: latest }: RunSummary): PauseDetail {
  return pause.id === latest?.id ? { ...pause, ...latest } : pause;
}

export function describeCost({ idle, stoppedAt, abortedCalls, abortedCallMs, workLostMs }: Pause): string {
  if (stoppedAt === null) return "Not known yet";
  if (idle) return "Nothing: no worker was executing it";
  const calls =
    abortedCalls > 0
      ? `${plural(abortedCalls, "call")} aborted after ${formatDuration(abortedCallMs)}`
      : "No call aborted";
  return `${calls}; ${formatDuration(workLostMs)} of work to do again`;
}

function describeResume({ releasedAt, resumeStartedAt, resumeEndedAt, resumeOutcome, resumeFailure }: Pause): string {
  if (resumeOutcome === "failed") return `Failed: ${resumeFailure}`;
  if (resumeOutcome === "interrupted") return "Interrupted before any progress";
  if (resumeStartedAt && resumeEndedAt)
    return `Progress after ${formatDuration(Date.parse(resumeEndedAt) - Date.parse(resumeStartedAt))}`;
  return releasedAt ? "Released; no progress yet" : "Not released";
}

export function PauseFacts({ pause }: { pause: PauseDetail }) {
  return (
    <Facts>
      <Fact label={pause.cause === "handover" ? "Handed back for a deploy" : "Requested"}>
        <Time at={pause.requestedAt} />{" "}
        {pause.holdId && <TextLink href={`/holds/${pause.holdId}`}>Open the hold</TextLink>}
      </Fact>
      <Fact label="Outcome">{describeOutcome(pause)}</Fact>
      {pause.settledDoubts?.length > 0 && <Fact label="Settled">{pause.settledDoubts.join(" ")}</Fact>}
      {pause.forecast && (
        <Fact label="Forecast">
          {formatDuration(pause.forecast.expectedMs)}, up to {formatDuration(pause.forecast.upperMs)}
        </Fact>
      )}
      {!pause.attached && <Fact label="Cost">{describeCost(pause)}</Fact>}
      {pause.stoppedAt && <Fact label="Drained">{plural(pause.drainedEffects, "effect")}</Fact>}
      {pause.attached ? (
        <Fact label="Released">{pause.releasedAt ? <Time at={pause.releasedAt} /> : "Not released"}</Fact>
      ) : (
        <Fact label="Resume">{describeResume(pause)}</Fact>
      )}
    </Facts>
  );
}
