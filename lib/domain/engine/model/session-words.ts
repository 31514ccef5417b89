/**
 * What the gate API says of a shut gate. A model may read these, so they leave out who placed the hold and why.
 * A rule's trip is the exception: it tells the model what it has done, so that it can do otherwise after the resume.
 */
import type { HeldFor } from "@/lib/contract/engine/sessions";
import type { RunRecord } from "./records";

export const heldWords: Record<HeldFor, string> = {
  pause: "This agent's tools are paused.",
  unknown_effect: "An equal request may already have been carried out. An operator must first say whether it was.",
  restore: "Pausepoint was restored from a backup, and an operator must let this run go on.",
};

export function killedWords({ session }: RunRecord): string {
  return `An operator killed this run: ${session?.killReason}`;
}
