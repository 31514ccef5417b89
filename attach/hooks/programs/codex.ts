import { callIn, type Ending, fieldOf, type Payload, type Program, type ToolCall, threadOf } from "./program";

// A hook sees a tool's namespace and name with nothing between them.
const reading = [
  ...["view_image", "tool_search", "list_mcp_resources", "list_mcp_resource_templates", "read_mcp_resource"],
  ...["list_agent_models", "clockcurr_time"],
];
const planning = ["update_plan", "goalsget_goal", "goalscreate_goal", "goalsupdate_goal"];
const subagents = [
  "spawn_agent",
  "wait_agent",
  "list_agents",
  "send_message",
  "followup_task",
  "interrupt_agent",
].flatMap((name) => [name, `collaboration${name}`]);
/** These wait for a person or for a subagent, whose own tools are asked for. As effects they would keep a pause draining. */
const waiting = ["request_user_input", "request_user_input_async", "request_permissions", "clocksleep", ...subagents];
const passing = new Set([...reading, ...planning, ...waiting]);

/** Codex's default for an MCP tool. A shell command has no limit. */
const TOOL_MS = 300_000;
const PATCH_MS = 60_000;
/** Codex leaves a shell command running after this long at most, and sees its end only if the model asks. */
const LONGEST_YIELD_MS = 30_000;

/** In a review, nothing runs and no end follows. */
function passes({ tool }: ToolCall, { review_only }: Payload): boolean {
  return passing.has(tool) || review_only === true;
}

/** Codex turns a shell command that applies a patch into a second call, and reports the end of that one only. */
function endOfIntercepted({ parent_tool_use_id: id, tool_name }: Payload): Ending[] | undefined {
  if (typeof id !== "string" || tool_name !== "apply_patch") return undefined;
  const result = "Codex ran it as apply_patch, which is an effect of its own.";
  return [{ of: "call", id, report: { outcome: "failed", notPerformed: true, result } }];
}

function endings(payload: Payload): Ending[] | undefined {
  switch (payload.hook_event_name) {
    case "SessionStart":
      return [];
    case "PreToolUse":
      return endOfIntercepted(payload);
    case "PostToolUse": {
      const call = callIn(payload);
      const result = payload.tool_response;
      const outcome = fieldOf(result, "isError") === true ? "failed" : "succeeded";
      return passes(call, payload) ? undefined : [{ of: "call", id: call.id, report: { outcome, result } }];
    }
    case "Stop":
    case "SubagentStop":
    case "Interrupt":
      return [{ of: "thread", thread: threadOf(payload) }];
    case "SessionEnd":
      return [{ of: "session", isExit: true }];
    default:
      return undefined;
  }
}

export const codex: Program = {
  name: "codex",
  gateEvents: ["PreToolUse"],
  reportEvents: ["PostToolUse", "Stop", "SubagentStop", "Interrupt", "SessionStart", "SessionEnd"],
  passes,
  reading,
  polling: [],
  timeoutMs: ({ tool }) => (tool === "apply_patch" ? PATCH_MS : TOOL_MS),
  reportsWhileHeldMs: LONGEST_YIELD_MS,
  endings,
  // Codex takes `continue: false` for a failure of the hook, and then runs the tool. The exit code is all that it needs.
  denial: () => "",
};
