/**
 * A run that is in a call when a hold comes, and has had all its items answered, has nothing new to store. Its worker
 * sends `stopped` and nothing else. For many such runs the server stores only that report, the _vouch_, in each run's
 * row. This file applies the ordinary logic to a vouch afterwards, so the record ends up the same as for any other stop.
 */
import type { PauseRecord, RunRecord, World } from "@/lib/domain/engine/model/records";
import { markOverdue } from "@/lib/domain/engine/run/deadlines";
import { RunDraft } from "@/lib/domain/engine/run/draft";
import { addMember } from "@/lib/domain/engine/run/follow-holds";
import { beginPause, stopPause } from "@/lib/domain/engine/run/pause";
import { settle } from "@/lib/domain/engine/run/settle";
import { stop } from "./stops";

/** Records the pause that the run's worker vouched for, with its true times. It must come before every other change. */
export function recordVouch(draft: RunDraft): void {
  const { run } = draft;
  const { vouch } = run;
  if (!vouch) return;
  run.vouch = null;
  // A replica of version 0.1.0 ignores vouches, so it may have begun the pause, or taken the run away, meanwhile.
  if (run.workerId === null || run.epoch !== vouch.epoch) return;
  const { epoch: _epoch, holdId, requestedAt, heldAt, heardAt, stoppedAt, ...drain } = vouch;
  draft.asAt(stoppedAt, () => {
    if (!draft.openPause) {
      run.holdIds = [holdId];
      beginPause(draft, { cause: "hold", holdId, requestedAt, heldAt });
      addMember(draft, holdId);
    }
    stop(draft, { type: "stopped", cause: "pause", sinceSignalMs: stoppedAt - heardAt, ...drain });
    run.seq += 1;
    markOverdue(draft);
    if (draft.openPause) stopPause(draft, draft.openPause);
  });
}

type Stored = { run: RunRecord; pause: PauseRecord | null };

/** For readers: the run and its latest pause as they will be once its vouch, if it has one, is recorded. */
export function withVouchRecorded({ run, pause }: Stored, world: World): Stored {
  if (run.vouch?.epoch !== run.epoch || (run.status !== "running" && run.status !== "resuming")) return { run, pause };
  const draft = new RunDraft({ ...run }, world);
  draft.pause = pause && { ...pause };
  recordVouch(draft);
  settle(draft);
  // A stop keeps the run's waits, which this draft lacks.
  return { run: { ...draft.run, waitingFor: run.waitingFor }, pause: draft.pause };
}
