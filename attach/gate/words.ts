/** What a model is told when its tool did not run. Each text says first that nothing was done, and then what to do. */
import type { GateAnswer } from "@/lib/contract/engine/sessions";
import { statusOf } from "@/sdk/src/http/transport";
import { messageOf } from "@/sdk/src/support/text";

const OTHER_WAY = "Do not try to get the same done in another way.";

/** `howToWait` is a sentence that names this way in's means of waiting for a resume. */
export function refusalOf(tool: string, answer: GateAnswer, howToWait: string): string {
  const { decision, reason, heldFor, status } = answer;
  if (decision === "rejected")
    return `"${tool}" was rejected by an operator, and not performed. Their reason: ${reason}`;
  if (decision === "duplicate") {
    const state = status === "succeeded" ? "It succeeded." : `Its status is "${status}".`;
    return `"${tool}" was not performed again. ${reason} ${state}`;
  }
  if (heldFor === "pause") return `"${tool}" is paused, and was not performed. ${reason} ${howToWait} ${OTHER_WAY}`;
  return `"${tool}" is held, and was not performed. ${reason} ${OTHER_WAY}`;
}

export function failureOf(tool: string, error: unknown): string {
  const why = statusOf(error) === 401 || statusOf(error) === 403 ? "refused the request" : "could not be asked";
  return `"${tool}" was not performed, because Pausepoint must allow it first and ${why}. ${messageOf(error)}`;
}
