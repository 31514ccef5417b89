import type { EventData } from "@/lib/contract/engine/events";
import { changeSession, giveUpOn, silentAt } from "@/lib/domain/engine/run/attached-effects";
import type { RunDraft } from "@/lib/domain/engine/run/draft";
import { finish } from "@/lib/domain/engine/run/finish";
import { isShut } from "@/lib/domain/engine/run/items/gate";
import { effectsInFlight, isAtWork } from "@/lib/domain/engine/run/journal";
import { limits } from "@/sdk/src/protocol";

export function endSession(draft: RunDraft, cause: EventData["run.completed"]["cause"]): void {
  if (draft.run.finishedAt !== null) return;
  for (const effect of effectsInFlight(draft)) giveUpOn(draft, effect, "Its run ended before its end was reported.");
  changeSession(draft, { endedBy: cause });
  finish(draft, "completed");
  draft.record("run.completed", { cause });
}

export function endIfSilent(draft: RunDraft): void {
  const at = silentAt(draft);
  if (at !== null && at <= draft.now) endSession(draft, "silence");
}

/** Retention clears a run only once it has ended, so one that goes on for months must give way to a new one. */
export function endIfFull(draft: RunDraft): void {
  const isFull = draft.run.journalLength >= limits.journalOperations;
  if (isFull && !isAtWork(draft) && !isShut(draft)) endSession(draft, "limit");
}
