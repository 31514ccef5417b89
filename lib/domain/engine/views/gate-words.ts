import type { RunSummary } from "@/sdk/src/protocol";
import { attachedWords } from "./attached-words";

/** What becomes of the effects that are held at the run's gate. */
export function foreseeHeldEffects({
  session,
  status,
  blockers,
}: Pick<RunSummary, "session" | "status" | "blockers">): string {
  if (session) {
    return status === "running"
      ? "The gate is open, so one goes ahead if the agent asks for it again. If not, it soon leaves this list."
      : attachedWords.resume;
  }
  return blockers.length > 0
    ? "None of these can start while the run is blocked."
    : "Resume starts with these, unless you reject them.";
}
