import { payloadNames } from "@/lib/domain/engine/model/payload-names";
import type { OperationRecord } from "@/lib/domain/engine/model/records";
import { type Assignment, type Encoded, isMadeFromArguments } from "@/sdk/src/protocol";
import { Refusal } from "./batch-item";
import { block } from "./blockers";
import type { RunDraft } from "./draft";
import { idempotencyKeyOf } from "./ids";
import { nameOf } from "./journal";
import { revoke } from "./ownership";
import { effectsAwaitingVerdict } from "./unknown-effects";

export function leasePayloadNames({ leases }: RunDraft): string[] {
  return leases.flatMap(({ id }) => [payloadNames.leaseArgs(id), payloadNames.leaseValue(id)]);
}

function startingPointName({ run }: RunDraft): string {
  return run.version === null ? payloadNames.input : payloadNames.state(run.checkpointNumber);
}

export function assignmentPayloadNames(draft: RunDraft, journal: OperationRecord[]): string[] {
  return [startingPointName(draft), ...journal.map(({ id }) => payloadNames.outcome(id)), ...leasePayloadNames(draft)];
}

/** The details that a replay may ask for differently under the same key. The worker compares their hashes. */
export function comparedDetailsNames(draft: RunDraft, journal: OperationRecord[]): string[] {
  return [...journal, ...effectsAwaitingVerdict(draft)]
    .filter(({ kind, key }) => kind === "effect" && !isMadeFromArguments(key))
    .map(({ id }) => payloadNames.details(id));
}

function assignmentOf(draft: RunDraft, journal: OperationRecord[]): Assignment {
  const { run } = draft;
  const intact = (name: string, what: string): Encoded => {
    const text = draft.payload(name);
    if (text === undefined) throw new Refusal(`The stored bytes of ${what} do not match their hash.`);
    return text;
  };
  const start = intact(
    startingPointName(draft),
    run.version === null ? "its input" : `checkpoint ${run.checkpointNumber}`,
  );
  return {
    runId: run.id,
    epoch: run.epoch,
    agent: run.agent,
    isDrill: run.isDrill,
    parentRunId: run.parentId ?? undefined,
    trace: run.trace ?? undefined,
    conversation: run.labels.conversation,
    step: run.step,
    failures: run.failures,
    from: run.version === null ? { input: start } : { state: start, version: run.version },
    chain: { links: run.chainLinks, bytes: run.chainBytes },
    journal: journal.map((operation) => {
      const text = intact(payloadNames.outcome(operation.id), `the result of "${nameOf(operation)}"`);
      return {
        key: operation.key,
        kind: operation.kind,
        detailsSha256: draft.payloadHashes.get(payloadNames.details(operation.id)),
        outcome: operation.status === "succeeded" ? { value: text } : { error: text },
        ...(operation.chunks?.emitted ? { emitted: operation.chunks.emitted } : {}),
      };
    }),
    unknownEffects: effectsAwaitingVerdict(draft).map((effect) => ({
      key: effect.key,
      kind: effect.kind,
      detailsSha256: draft.payloadHashes.get(payloadNames.details(effect.id)),
      idempotencyKey: idempotencyKeyOf(effect),
    })),
    leases: draft.leases
      .filter(({ givenUp }) => !givenUp)
      .map(({ id, name, status }) => ({
        id,
        name,
        args: intact(payloadNames.leaseArgs(id), `the lease "${name}"`),
        value: intact(payloadNames.leaseValue(id), `the lease "${name}"`),
        status: status === "held" ? "held" : "suspended",
      })),
  };
}

/**
 * The last sentence of a `checkpoint_invalid` blocker when the stored bytes are damaged. Reviews look for it in stored
 * events, to tell that case from an intact state that the worker's code cannot load, so it must not be reworded.
 */
export const DAMAGE_ADVICE = "Restore them and retry, or go back to an earlier checkpoint.";

/**
 * Everything that the run's new owner starts from. If any stored part is damaged, this blocks the run and gives
 * undefined, because a run that started with part of its journal missing could repeat an effect.
 */
export function assignmentOrBlock(draft: RunDraft, journal: OperationRecord[]): Assignment | undefined {
  try {
    return assignmentOf(draft, journal);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const message = `${error.message} ${DAMAGE_ADVICE}`;
    revoke(draft, "lost", message, "blocked");
    block(draft, { code: "checkpoint_invalid", message });
    return undefined;
  }
}
