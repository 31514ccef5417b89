import { createHash } from "node:crypto";
import type { OperationRecord, RunRecord } from "@/lib/domain/engine/model/records";

/** A version 8 UUID that depends on nothing but its parts. */
export function derivedId(...parts: (string | number | boolean)[]): string {
  const hex = createHash("sha256").update(JSON.stringify(parts)).digest("hex");
  return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-8${hex.slice(13, 16)}-a${hex.slice(17, 20)}-${hex.slice(20, 32)}`;
}

export function operationIdOf(run: Pick<RunRecord, "id" | "generation" | "step">, key: string): string {
  return derivedId("operation", run.id, run.generation, run.step, key);
}

/**
 * Other systems store these keys, so the formula may never change. It leaves out the epoch, attempt, version and
 * generation, so that every attempt at one effect has the same key.
 */
export function idempotencyKeyOf(effect: Pick<OperationRecord, "runId" | "step" | "key" | "borrowedKey">): string {
  return effect.borrowedKey ?? derivedId("effect", effect.runId, effect.step, effect.key);
}

/** Spawning again after a rewind finds the same child. */
export function childIdOf(run: Pick<RunRecord, "id" | "step">, key: string): string {
  return derivedId("child", run.id, run.step, key);
}
