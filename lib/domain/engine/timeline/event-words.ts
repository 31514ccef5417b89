import type { EventView } from "@/lib/contract/engine/events";
import type { ActivityOf } from "@/lib/contract/engine/timeline";
import { describeTrip } from "@/lib/domain/engine/rules/words";
import { attachedWords, describeSessionEnd } from "@/lib/domain/engine/views/attached-words";
import { inStep, stepThrew } from "@/lib/domain/engine/views/step-words";
import { wordsOfWarning } from "@/lib/domain/engine/views/warning-words";
import { formatDuration, plural } from "@/lib/domain/shared/format";
import type { DrainWait } from "@/sdk/src/protocol";
import { describeError } from "@/sdk/src/protocol";

export interface EventWords {
  title: string;
  detail?: string | null;
  tone?: "notice" | "bad";
}

export const drainWords: Record<DrainWait, string> = {
  effects: "effects in flight to finish",
  calls: "calls to use up their grace period",
  untracked_code: "code outside any call or effect, which a pause cannot interrupt",
  clean_up: "the step's clean-up",
  checkpoint: "its checkpoint to be stored",
  descendants: "its children to stop",
};

const resolvers = { operator: "an operator", reconcile: "its reconcile function", late_result: "its late result" };

/** For the events that are instants on a run's timeline. */
export function wordsForEvent({ event, attached }: ActivityOf<"event">["subject"]): EventWords {
  return (attached && wordsIfAttached(event)) || usualWords(event);
}

function wordsIfAttached({ type, data }: EventView): EventWords | undefined {
  switch (type) {
    case "run.started":
      return { title: "Attached" };
    case "run.completed":
      return { title: "Completed", detail: describeSessionEnd(data.cause) };
    case "run.killed":
      return {
        title: "Killed",
        detail: `“${data.reason}”. Effects unknown at that moment: ${data.unknownEffects}.`,
        tone: "bad",
      };
    case "effects.aborted":
      return {
        title: `Stopped waiting for ${plural(data.count, "effect")}`,
        detail: attachedWords.stopWaiting,
        tone: "bad",
      };
    default:
      return undefined;
  }
}

function usualWords({ type, data }: EventView): EventWords {
  switch (type) {
    case "run.started":
      return { title: data.parentId ? "Started by its parent" : "Started" };
    case "run.completed":
      return { title: "Completed" };
    case "run.failed":
      return { title: "Failed", detail: describeError(data.error), tone: "bad" };
    case "run.killed":
      return {
        title: data.withRunId ? "Killed with an ancestor" : "Killed",
        detail: `“${data.reason}”. Unsaved work: ${formatDuration(data.workLostMs)}. Effects unknown at that moment: ${data.unknownEffects}.`,
        tone: "bad",
      };
    case "run.blocked":
      return { title: "Blocked", detail: data.message, tone: "bad" };
    case "run.unblocked":
      return { title: "A blocker cleared" };
    case "run.coarse":
      return {
        title: "Too long without saving",
        detail: `${formatDuration(data.gapMs)} of work was unsaved, against a threshold of ${formatDuration(data.thresholdMs)}.`,
        tone: "notice",
      };
    case "run.warned":
      return { title: wordsOfWarning(data.code).title, detail: data.message, tone: "notice" };
    case "run.save_failed":
      return { title: "Its work could not be saved", detail: data.message, tone: "bad" };
    case "run.advanced":
      return { title: "Advanced to its next effect" };
    case "run.erased":
      return { title: "Its payloads were erased", detail: data.reason };
    case "run.retried":
      return { title: "Retried", detail: data.reason };
    case "run.rewound":
      return {
        title: data.checkpoint === 0 ? "Sent back to its input" : `Sent back to the start of step ${data.step}`,
        detail: `${plural(data.repeatedEffects, "effect")} may repeat. ${data.reason ?? ""}`,
        tone: "notice",
      };
    case "step.failed":
      return { title: stepThrew(data.step), detail: describeError(data.error), tone: "bad" };
    case "effect.resolved":
      return {
        title: `${data.label ?? data.key} ${data.happened ? "happened" : "did not happen"}`,
        detail: `It was unknown until ${resolvers[data.by]} said so.`,
      };
    case "effects.aborted":
      return { title: `${plural(data.count, "effect")} aborted`, tone: "bad" };
    case "write.strayed":
      return {
        title: data.leaked ? "Leak" : data.kind === "late_result" ? "Late result" : "Untracked write",
        detail: data.description,
        tone: data.leaked ? "bad" : "notice",
      };
    case "pause.overdue":
      return {
        title: "The pause went past its budget",
        detail: `It was waiting for ${data.waitingOn ? drainWords[data.waitingOn] : "its worker to acknowledge it"}.`,
        tone: "bad",
      };
    case "rule.tripped":
      return {
        title: `Tripped the rule “${data.ruleName}”${data.mode === "observe" ? ", which only observes" : ""}`,
        detail: describeTrip(data),
        tone: "notice",
      };
    case "rule.unevaluable":
      return { title: `The rule “${data.ruleName}” could not be evaluated`, detail: data.problem, tone: "bad" };
    case "resume.failed":
      return { title: "The resume failed", detail: data.message, tone: "bad" };
    case "message.sent":
      return { title: "Message sent" };
    case "message.skipped":
      return { title: "Message skipped", detail: data.reason };
    case "message.received":
      return { title: `Message received${inStep(data.step)}` };
    default:
      return { title: type.replace(/[._]/g, " ") };
  }
}
