import { fitsBase } from "@/lib/domain/engine/model/deltas";
import { payloadNames } from "@/lib/domain/engine/model/payload-names";
import type { ItemOf } from "@/lib/domain/engine/run/batch-item";
import { Refusal } from "@/lib/domain/engine/run/batch-item";
import type { RunDraft } from "@/lib/domain/engine/run/draft";
import { finish } from "@/lib/domain/engine/run/finish";
import { effectsInFlight, nameOf, setJournalAside, startJournal } from "@/lib/domain/engine/run/journal";
import { disown } from "@/lib/domain/engine/run/ownership";
import { proveProgress } from "@/lib/domain/engine/run/resume";
import { startStep } from "@/lib/domain/engine/run/stream";
import { closeGap } from "@/lib/domain/engine/run/work-at-risk";
import { type Answer, type Chain, chainOfWhole, extendChain } from "@/sdk/src/protocol";
import { sizeOf } from "./sizes";

export function requireDrained(draft: RunDraft): void {
  const [effect] = effectsInFlight(draft);
  if (effect) throw new Refusal(`The worker went on while the effect "${nameOf(effect)}" was still in flight.`);
}

/** A step may not end while one of its effects is held or unknown, because that effect would be lost. */
function requireEffectsSettled(draft: RunDraft): void {
  requireDrained(draft);
  const askedAndHeld = draft.operationsThatAre("held").filter(({ epoch }) => epoch === draft.run.epoch);
  const [effect] = [...draft.operationsThatAre("unknown"), ...askedAndHeld];
  if (effect) throw new Refusal(`The step ended while its effect "${nameOf(effect)}" was ${effect.status}.`);
}

function chainAfter({ run }: RunDraft, { cause, state }: ItemOf<"checkpoint">): Chain {
  if (typeof state === "string") return chainOfWhole(sizeOf(state));
  if (cause === "init" || !fitsBase(state.parts, run.stateBytes))
    throw new Refusal("The worker sent a delta that does not fit the run's last checkpoint.");
  const chain = extendChain({ links: run.chainLinks, bytes: run.chainBytes }, state.parts);
  if (!chain) throw new Refusal("The worker sent a delta where the chain is full, and the state must be sent whole.");
  return chain;
}

export function saveCheckpoint(draft: RunDraft, item: ItemOf<"checkpoint">): Answer {
  const { run, now } = draft;
  const { cause, version, state } = item;
  if ((cause === "init") !== (run.version === null))
    throw new Refusal("A run's first checkpoint, and no other, comes from init.");
  const { links: chainLinks, bytes: chainBytes } = chainAfter(draft, item);
  if (cause === "step") {
    requireEffectsSettled(draft);
    startJournal(draft);
    startStep(draft);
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
    sizeBytes: sizeOf(state),
    gapMs: run.longestGapMs,
  };
  const name = payloadNames.state(saved.number);
  if (typeof state === "string") draft.changes.payloads.set(name, state);
  else draft.changes.deltas.set(name, { ...state, base: payloadNames.state(run.checkpointNumber) });
  Object.assign(run, {
    checkpointNumber: saved.number,
    version,
    stateBytes: saved.sizeBytes,
    chainLinks,
    chainBytes,
    lastCheckpointAt: now,
    longestGapMs: 0,
  });
  draft.changes.checkpoints.push({ chainLinks, chainBytes, runId: run.id, agent: run.agent, createdAt: now, ...saved });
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
