/** How a tool call ended, as far as the server's answer shows. */
import { setTimeout } from "node:timers/promises";
import type { EndReport } from "@/attach/gate/session";
import { UNREADABLE } from "@/attach/mcp/shared/incoming";
import { type Answer, fieldsOf, type Question, questionLike } from "@/attach/mcp/shared/messages";
import { UpstreamError } from "@/attach/mcp/upstream/link";
import type { Upstream } from "@/attach/mcp/upstream/upstream";
import { messageOf } from "@/sdk/src/support/text";

const REQUEST_TIMEOUT = -32_001;
const CONNECTION_CLOSED = -32_000;
const POLL_MS = { least: 100, usual: 1000, most: 2000 };

export function outcomeOf(answer: Answer): EndReport {
  if ("result" in answer) {
    // A round's state is the server's secret, and lets its holder go on with the call.
    const { requestState: _, ...result } = answer.result;
    return { outcome: result.isError === true ? "failed" : "succeeded", result };
  }
  // A server that is itself a proxy says with these that it lost sight of the call.
  const { code, message } = answer.error;
  const isLost = code === REQUEST_TIMEOUT || (code === CONNECTION_CLOSED && /connection closed/i.test(message));
  return { outcome: isLost || message === UNREADABLE ? "unknown" : "failed", result: answer.error };
}

export function outcomeOfFailure(error: unknown): EndReport {
  const result = messageOf(error);
  if (error instanceof UpstreamError && !error.mayHaveActed) return { outcome: "failed", notPerformed: true, result };
  return { outcome: "unknown", result };
}

/** The task that an answer hands over in place of a result. Revision 2025-11-25 nests it. */
export function taskIn(answer: Answer): Record<string, unknown> | undefined {
  if ("error" in answer) return undefined;
  const task = answer.result.resultType === "task" ? answer.result : fieldsOf(answer.result.task);
  return task.taskId === undefined ? undefined : task;
}

/** Polls a task to its end, whether or not the client does. One that was cancelled may have got any distance. */
export async function followTask(
  upstream: Upstream,
  call: Question,
  handle: Record<string, unknown>,
): Promise<EndReport> {
  const question = questionLike(call, "tasks/get", { taskId: handle.taskId });
  for (let task = handle; ; ) {
    if (task.status === "completed") return outcomeOf({ result: fieldsOf(task.result ?? task) });
    if (task.status === "failed") return { outcome: "failed", result: task };
    if (task.status === "cancelled") return { outcome: "unknown", result: task };
    const askedMs = Number(task.pollIntervalMs ?? task.pollInterval) || POLL_MS.usual;
    await setTimeout(Math.min(Math.max(askedMs, POLL_MS.least), POLL_MS.most));
    const answer = await upstream.ask(question).catch((error) => ({ error: { message: messageOf(error) } }));
    if ("error" in answer) return { outcome: "unknown", result: `Its task was lost. ${answer.error.message}` };
    task = answer.result;
  }
}
