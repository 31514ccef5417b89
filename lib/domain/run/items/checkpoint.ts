import { payloadNames } from "@/lib/domain/payload-names";
import type { RunDraft } from "@/lib/domain/run/draft";
import { finish } from "@/lib/domain/run/finish";
import { effectsInFlight, nameOf, setJournalAside, startJournal } from "@/lib/domain/run/journal";
import { disown } from "@/lib/domain/run/ownership";
import { Refusal } from "@/lib/domain/run/refusal";
import { proveProgress } from "@/lib/domain/run/resume";
import { closeGap } from "@/lib/domain/run/work-at-risk";
import type { Answer } from "@/sdk/src/protocol";
import type { ItemOf } from "./types";

export function requireDrained(draft: RunDraft): void {
  const [effect] = effectsInFlight(draft);
  if (effect) throw new Refusal(`The worker went on while the effect "${nameOf(effect)}" was still in flight.`);
}

/** Leaving a step must not lose an effect that it asked for. */
function requireEffectsSettled(draft: RunDraft): void {
  requireDrained(draft);
  const askedAndHeld = draft.operationsThatAre("held").filter(({ epoch }) => epoch === draft.run.epoch);
  const [effect] = [...draft.operationsThatAre("unknown"), ...askedAndHeld];
  if (effect) throw new Refusal(`The step ended while its effect "${nameOf(effect)}" was ${effect.status}.`);
}

export function saveCheckpoint(draft: RunDraft, item: ItemOf<"checkpoint">): Answer {
  const { run, now } = draft;
  const { cause, version } = item;
  if ((cause === "init") !== (run.version === null))
    throw new Refusal("A run's first checkpoint, and no other, comes from init.");
  if (cause === "step") {
    requireEffectsSettled(draft);
    startJournal(draft);
    run.step += 1;
    draft.changes.returnedMessageIds.push(...(item.unreadMessageIds ?? []));
  } else if (cause === "migration" && run.journalEffects === 0) {
    setJournalAside(draft, run.step);
  }

  closeGap(draft);
  const saved = {
    number: ++run.checkpointCount,
    step: run.step,
    cause,
    version,
    sizeBytes: Buffer.byteLength(item.state),
    gapMs: run.longestGapMs,
  };
  Object.assign(run, {
    checkpointNumber: saved.number,
    version,
    stateBytes: saved.sizeBytes,
    lastCheckpointAt: now,
    longestGapMs: 0,
  });
  draft.changes.payloads.set(payloadNames.state(saved.number), item.state);
  draft.changes.checkpoints.push({ ...saved, runId: run.id, agent: run.agent, createdAt: now });
  draft.record("checkpoint.saved", saved);
  // A migration shows only that the state loads, not that the run gets anywhere.
  if (cause !== "migration") proveProgress(draft);
  return { type: "ok" };
}

export function complete(draft: RunDraft, { result }: ItemOf<"done">): Answer {
  requireEffectsSettled(draft);
  proveProgress(draft);
  closeGap(draft);
  disown(draft, null);
  draft.changes.payloads.set(payloadNames.result, result);
  draft.run.error = null;
  finish(draft, "completed");
  draft.record("run.completed", {});
  return { type: "ok" };
}
