import type { Note } from "@/sdk/src/protocol";
import type { RunDraft } from "./draft";
import { finishLeaseTask } from "./leases";
import { timePhases, waitOn } from "./pause";
import { noteUntrackedWrite } from "./stray-writes";
import { noteWarning } from "./warnings";

export function applyNote(draft: RunDraft, workerId: string, note: Note): void {
  if (note.type === "untracked_write") noteUntrackedWrite(draft, note);
  else if (note.type === "lease_task") finishLeaseTask(draft, note);
  else if (note.type === "warning") noteWarning(draft, note);
  else if (draft.openPause && draft.run.workerId === workerId && draft.run.epoch === note.epoch) {
    timePhases(draft, draft.openPause, note);
    waitOn(draft, draft.openPause, note.waitingOn);
  }
}
