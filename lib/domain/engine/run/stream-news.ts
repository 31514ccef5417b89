/**
 * A stream's `paused`, `in_doubt`, `resumed` and `end` are added only when they are needed: when somebody reads the run,
 * or before its next chunks. So a run that neither emits nor is read pays nothing for them.
 */
import { type FactsByRun, isPastPauseInDoubt } from "@/lib/domain/engine/model/doubt";
import type { PauseRecord } from "@/lib/domain/engine/model/records";
import { hasEnded, type StreamRecord } from "@/lib/domain/engine/model/streams";
import type { RunSummary } from "@/sdk/src/protocol";
import type { RunDraft } from "./draft";
import { append, changeStream, streamOf } from "./stream";

/** What the stream should say of the run's stop, going by the same summary that the dashboard shows. */
function stopOf({ status, holdIds, doubts }: RunSummary, told: StreamRecord["stop"]): StreamRecord["stop"] {
  if (status === "paused") return doubts.length > 0 ? "in_doubt" : "paused";
  if (status !== "blocked" || holdIds.length === 0) return null;
  if (doubts.length > 0) return "in_doubt";
  return told && "paused";
}

/** Whether the two functions below may have something to add. It needs no lock. */
export function hasNews(stream: StreamRecord, summary: RunSummary): boolean {
  const { pause, finishedAt } = summary;
  if (finishedAt !== null) return !hasEnded(stream, Date.parse(finishedAt));
  const isNewPause = pause !== null && Date.parse(pause.requestedAt) > stream.pausedAt;
  if (isNewPause && (pause.releasedAt !== null || stream.stop !== null)) return true;
  return stopOf(summary, stream.stop) !== stream.stop;
}

export function tellStop(draft: RunDraft, stop: StreamRecord["stop"]): void {
  if (stop === streamOf(draft).stop) return;
  append(draft, { type: stop ?? "resumed" });
  changeStream(draft, { stop });
}

/** `missed` are the released pauses that the stream has not accounted for, oldest first. */
export function tellPast(draft: RunDraft, missed: PauseRecord[], facts: FactsByRun): void {
  const latest = draft.pause;
  if (latest && (latest.releasedAt !== null || latest.requestedAt > streamOf(draft).pausedAt)) tellStop(draft, null);
  for (const pause of missed) {
    // A pause whose hold was released before the run had stopped is released as it stops.
    const wasHeld = pause.cause === "hold" && pause.stoppedAt !== pause.releasedAt;
    if (wasHeld && pause.outcome === "clean" && !isPastPauseInDoubt(pause, facts)) {
      tellStop(draft, "paused");
      tellStop(draft, null);
    }
    changeStream(draft, { pausedAt: pause.requestedAt });
  }
}

export function tellPresent(draft: RunDraft, summary: RunSummary): void {
  const { run, pause } = draft;
  if (run.finishedAt === null) {
    const stop = stopOf(summary, streamOf(draft).stop);
    tellStop(draft, stop);
    if (stop && pause) changeStream(draft, { pausedAt: pause.requestedAt });
  } else if (!hasEnded(streamOf(draft), run.finishedAt)) {
    append(draft, { type: "end" });
    changeStream(draft, { endedAt: run.finishedAt });
  }
}
