/** Tells the server of a tool that only read, so that it counts as a call and its repeats are seen. */
import { reportOfRead } from "@/attach/gate/read-call";
import type { Session } from "@/attach/gate/session";
import { callIn, fieldOf, type Payload, type Program } from "@/attach/hooks/programs/program";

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

export async function recordRead(session: Session, program: Program, payload: Payload, token: string): Promise<void> {
  const { tool, input, thread } = callIn(payload);
  const { hook_event_name: event, tool_response: response, error, duration_ms: ms } = payload;
  const read = {
    name: tool,
    input,
    hasFailed: event === "PostToolUseFailure" || fieldOf(response, "isError") === true,
    answer: withoutTimings(response ?? error),
    durationMs: typeof ms === "number" ? ms : 0,
    isPoll: program.polling.includes(tool),
  };
  // A hook keeps no state, so its token is its only secret. Subagents that each read one file are no loop.
  await session.recordCall(reportOfRead(read, `${thread} ${token}`), AbortSignal.timeout(REPORT_MS));
}
