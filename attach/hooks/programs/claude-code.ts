import type { EndReport } from "@/attach/gate/session";
import { callIn, type Ending, fieldOf, type Payload, type Program, type ToolCall, threadOf } from "./program";

const reading = [
  ...["Read", "Glob", "Grep", "LSP", "WebFetch", "WebSearch", "ToolSearch", "TaskOutput", "ListAgents", "CronList"],
  ...["ListMcpResourcesTool", "ReadMcpResourceTool", "ReadMcpResourceDirTool", "ReadNotifications"],
];
const planning = ["TodoWrite", "TaskCreate", "TaskGet", "TaskList", "TaskUpdate", "EnterPlanMode", "StructuredOutput"];
/**
 * These wait for a person or for a subagent, whose own tools are asked for. As effects they would keep a pause draining
 * for as long as that tool is held. TaskStop only ends work, which a pause must not prevent.
 */
const waiting = ["AskUserQuestion", "ExitPlanMode", "Agent", "Task", "SubagentHandback", "Skill", "TaskStop"];
const passing = new Set([...reading, ...planning, ...waiting]);

/** A remote subagent works where no hook sees it. */
function passes({ tool, input }: ToolCall): boolean {
  return passing.has(tool) && fieldOf(input, "isolation") !== "remote";
}

const TOOL_MS = 120_000;
/** Claude Code itself would wait for more than a day. */
const MCP_TOOL_MS = 600_000;

function timeoutMs({ tool, input }: ToolCall): number {
  const { BASH_DEFAULT_TIMEOUT_MS, MCP_TOOL_TIMEOUT } = process.env;
  if (tool.startsWith("mcp__")) return Number(MCP_TOOL_TIMEOUT) || MCP_TOOL_MS;
  if (tool !== "Bash" && tool !== "PowerShell") return TOOL_MS;
  return Number(fieldOf(input, "timeout")) || Number(BASH_DEFAULT_TIMEOUT_MS) || TOOL_MS;
}

/** Claude Code reports such a tool as a success when it has only begun. */
function goesOn(tool: string, response: unknown): boolean {
  if (tool.startsWith("mcp__")) return JSON.stringify(response ?? "").includes("moved to the background as task");
  const isRemote = fieldOf(response, "status") === "remote_launched";
  return isRemote || tool === "Monitor" || fieldOf(response, "backgroundTaskId") !== undefined;
}

function reportOfSuccess(tool: string, result: unknown): EndReport {
  const isOver = !goesOn(tool, result) && fieldOf(result, "interrupted") !== true;
  return { outcome: isOver ? "succeeded" : "unknown", result };
}

/** Only the error's words tell a refusal from an answer that never came. */
const NO_ANSWER =
  /time[d ]*out|abort|cancel|interrupt|connect|closed|terminated|socket|transport|ECONN|EPIPE|fetch failed|\b50[24]\b/i;

function reportOfFailure({ error, is_interrupt }: Payload): EndReport {
  const words = String(error);
  const hasExited = words.startsWith("Exit code ") && !words.includes("Command timed out");
  const isCertain = is_interrupt !== true && (hasExited || !NO_ANSWER.test(words));
  return { outcome: isCertain ? "failed" : "unknown", result: error };
}

/** The end of a background task comes as a prompt. What follows its status may be the task's own words, and is not read. */
const TASK_END =
  /^<task-notification>\s*<task-id>[^<]*<\/task-id>\s*<tool-use-id>([^<]+)<\/tool-use-id>\s*(?:<output-file>[^<]*<\/output-file>\s*)?<status>(completed|failed)<\/status>/;

function endOfTask(prompt: unknown): Ending[] {
  const [, id, status] = TASK_END.exec(String(prompt)) ?? [];
  if (id === undefined) return [];
  const outcome = status === "completed" ? "succeeded" : "failed";
  return [{ of: "call", id, report: { outcome, result: `The background task ${status}.` } }];
}

function endOfCall(payload: Payload, reportOf: (tool: string) => EndReport): Ending[] | undefined {
  const call = callIn(payload);
  return passes(call) ? undefined : [{ of: "call", id: call.id, report: reportOf(call.tool) }];
}

function endings(payload: Payload): Ending[] | undefined {
  switch (payload.hook_event_name) {
    case "SessionStart":
      return [];
    case "UserPromptSubmit":
      return endOfTask(payload.prompt);
    case "PostToolUse":
      // A skill's shell commands have no end of their own, and the skill loads only if all of them succeed.
      if (payload.tool_name === "Skill")
        return [{ of: "parts", id: callIn(payload).id, report: { outcome: "succeeded" } }];
      return endOfCall(payload, (tool) => reportOfSuccess(tool, payload.tool_response));
    case "PostToolUseFailure":
      return endOfCall(payload, () => reportOfFailure(payload));
    case "PermissionDenied":
      return endOfCall(payload, () => ({ outcome: "failed", notPerformed: true, result: payload.reason }));
    // A refused tool appears only in its batch. So does one that ran and whose report was lost, so neither is settled.
    case "PostToolBatch":
    case "Stop":
    case "StopFailure":
    case "SubagentStop":
    case "Interrupt":
      return [{ of: "thread", thread: threadOf(payload) }];
    case "SessionEnd":
      return [{ of: "session", isExit: payload.reason !== "clear" && payload.reason !== "resume" }];
    default:
      return undefined;
  }
}

export const claudeCode: Program = {
  name: "claude-code",
  gateEvents: ["PreToolUse", "PreSkillShellCommand"],
  reportEvents: [
    ...["PostToolUse", "PostToolUseFailure", "PostToolBatch", "PermissionDenied", "UserPromptSubmit"],
    ...["Stop", "StopFailure", "SubagentStop", "Interrupt", "SessionStart", "SessionEnd"],
  ],
  passes,
  reading,
  polling: ["TaskOutput", "ReadNotifications"],
  timeoutMs,
  endings,
  denial(hookEventName, reason, isKilled) {
    const hookSpecificOutput = { hookEventName, permissionDecision: "deny", permissionDecisionReason: reason };
    return JSON.stringify({ hookSpecificOutput, ...(isKilled && { continue: false, stopReason: reason }) });
  },
};
