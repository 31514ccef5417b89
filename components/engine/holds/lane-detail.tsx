"use client";

import { Ago, Elapsed } from "@/components/shared/ui/time";
import { useIsStale } from "@/lib/client/shared/live/provider";
import type { Lane } from "@/lib/contract/engine/dashboard";
import { describeUnfinishedDrain } from "@/lib/domain/engine/views/attached-words";
import { formatDuration, plural } from "@/lib/domain/shared/format";
import type { DrainWait, Pause, PauseOutcome } from "@/sdk/src/protocol";

const waits: Record<DrainWait, string> = {
  effects: "Waiting on its effects",
  calls: "Waiting for a call's grace period to end",
  untracked_code: "Waiting on code outside any call or effect, which a pause cannot interrupt",
  clean_up: "Running its clean-up",
  checkpoint: "Storing its checkpoint",
  descendants: "Waiting for its children to stop",
};

const outcomes: Record<PauseOutcome, string> = {
  clean: "Stopped cleanly",
  worker_lost: "Not clean: its worker was lost",
  aborted: "Its effects were aborted",
  blocked: "Stopped, but blocked",
  finished: "Finished before it stopped",
  killed: "Killed before it stopped",
};

export function describeHowItStopped(pause: Pause): string {
  const { outcome, clean, idle, attached } = pause;
  if (outcome !== "clean") return describeUnfinishedDrain(pause) ?? (outcome ? outcomes[outcome] : "");
  if (!clean) return "Stopped, but in doubt";
  if (attached) return idle ? "Had no effect open, so its tools stopped at once" : "Its tools stopped cleanly";
  return idle ? "Was idle, so stopped at once" : outcomes.clean;
}

function describeUsual(usual: Lane["usual"]): string {
  if (!usual) return "usual duration: no data";
  return `usually ${formatDuration(usual.p50Ms)}, 95% within ${formatDuration(usual.p95Ms)}`;
}

/** What a run is waiting on, or how it stopped. */
export function LaneDetail({ lane, holdId, asOf }: { lane: Lane; holdId: string; asOf: string }) {
  const isStale = useIsStale();
  const { run, pause, worker, usual } = lane;
  const [awaited] = run.inFlight;
  if (run.blockers[0]) return <span className="text-bad">{run.blockers[0].message}</span>;
  if (run.advancing) return "Advancing to its next effect";
  const [doubt] = run.doubts;
  if (doubt && run.status !== "pausing") return <span className="text-warn">{doubt.message}</span>;
  if (!pause) return null;
  if (pause.outcome) return describeStop(lane, pause, holdId);
  if (run.saveError) return <span className="text-bad">Its work could not be saved: {run.saveError}</span>;
  if (pause.phase === "signal") {
    return (
      <>
        <span className="font-medium text-warn">Not acknowledged</span>
        {worker && ` by ${worker.name}, last heard `}
        {worker && <Ago at={worker.lastSeenAt} />}
      </>
    );
  }
  if (awaited?.kind !== "effect") return waits[pause.waitingOn ?? "checkpoint"];
  const others = run.inFlight.filter(({ kind }) => kind === "effect").length - 1;
  return (
    <>
      Waiting on <span className="font-medium text-ink">{awaited.label ?? awaited.key}</span>, in flight for{" "}
      {isStale ? (
        `${formatDuration(Date.parse(asOf) - Date.parse(awaited.startedAt))} when last seen`
      ) : (
        <Elapsed since={awaited.startedAt} precise />
      )}
      {others > 0 && `, and ${others} more`}
      <span className="block text-ink-faint text-xs first-letter:uppercase">{describeUsual(usual)}</span>
    </>
  );
}

function describeStop({ run }: Lane, pause: Pause, holdId: string): string {
  const otherHolds = run.holdIds.filter((id) => id !== holdId).length;
  const facts = [
    describeHowItStopped(pause),
    pause.overdue && "over its budget",
    pause.abortedCalls > 0 && `${plural(pause.abortedCalls, "call")} aborted`,
    run.heldEffects > 0 && `${plural(run.heldEffects, "effect")} held at the gate`,
    otherHolds > 0 && `under ${plural(otherHolds, "other hold")}`,
    pause.resumeOutcome === "succeeded" && (run.holdIds.includes(holdId) ? "has been advanced since" : "resumed"),
    pause.resumeOutcome === "failed" && `its resume failed: ${pause.resumeFailure}`,
    pause.releasedAt && !pause.resumeStartedAt && run.status === "queued" && "released, waiting for a worker",
    pause.releasedAt && pause.attached && !pause.calledOff && "released",
  ];
  return facts.filter(Boolean).join(" · ");
}
