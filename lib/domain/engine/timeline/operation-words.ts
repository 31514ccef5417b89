import type { OperationStatus } from "@/lib/contract/engine/run-parts";
import type { OperationKind } from "@/sdk/src/protocol";

export const kindWords: Record<OperationKind, string> = {
  call: "Call",
  effect: "Effect",
  sleep: "Sleep",
  receive: "Wait for a message",
  spawn: "Start of a child",
  join: "Wait for a child",
  lease: "Taking a lease",
  release: "Giving back a lease",
};

/** Python has no names for waits, so it labels each with its kind. */
export function repeatsKind(kind: OperationKind, name: string): boolean {
  return name === kind;
}

export const statusWords: Record<OperationStatus, string> = {
  succeeded: "succeeded",
  in_flight: "in flight",
  waiting: "waiting",
  held: "held at the gate",
  dropped: "given up",
  rejected: "rejected",
  failed: "failed",
  unknown: "unknown",
};

export const duplicateWords = "repeat not carried out";
