/** Tells the server of a tool that only read, so that it counts as a call and its repeats are seen. */
import { reportOfRead } from "@/attach/gate/read-call";
import type { Session } from "@/attach/gate/session";
import { callIn, fieldOf, type Payload } from "@/attach/hooks/programs/program";
import { keyOf } from "./keys";

/** The agent waits for its hook, and reads must work while Pausepoint is down. */
const REPORT_MS = 2000;

/** Some of Claude Code's tools say how long they took, which would make equal answers differ. */
function withoutTimings(answer: unknown): unknown {
  if (typeof answer !== "object" || answer === null) return answer;
  return Object.entries(answer).filter(([name]) => !name.startsWith("duration"));
}

export function endsTool({ hook_event_name: event }: Payload): boolean {
  return event === "PostToolUse" || event === "PostToolUseFailure";
}

export async function recordRead(session: Session, payload: Payload): Promise<void> {
  const call = callIn(payload);
  const { hook_event_name: event, tool_response: response, error, duration_ms: ms } = payload;
  const report = reportOfRead({
    key: keyOf(call, 0),
    name: call.tool,
    input: call.input,
    hasFailed: event === "PostToolUseFailure" || fieldOf(response, "isError") === true,
    answer: withoutTimings(response ?? error),
    durationMs: typeof ms === "number" ? ms : 0,
  });
  await session.recordCall(report, AbortSignal.timeout(REPORT_MS));
}
