/**
 * The author's functions that decide whether a tool runs, and on what. Their answers are journalled: on a replay they
 * might differ, as a rule about the day's spending does once the tool has paid.
 */
import type { Tool } from "ai";
import type { Turn } from "../adapter/turn.ts";
import type { Settings } from "./settings.ts";
import { type Fields, isFields, mapFields } from "./values.ts";

interface Call {
  toolName: string;
  toolCallId: string;
}

type ForCall = (event: { toolCall: Call }) => unknown;
type ForInput = (input: unknown, options: { toolCallId: string }) => unknown;

export function journalledDecisions(own: Settings, turn: Turn): Fields {
  const { toolApproval, repairToolCall = own.experimental_repairToolCall }: Fields = own;
  const forCall = (what: string, decide: unknown): unknown =>
    typeof decide === "function"
      ? (((event) => journalled(what, event.toolCall, turn, () => decide(event))) satisfies ForCall)
      : decide;
  const repair = forCall("repair", repairToolCall);
  return {
    experimental_repairToolCall: repair,
    ...("repairToolCall" in own && { repairToolCall: repair }),
    toolApproval: isFields(toolApproval)
      ? mapFields(toolApproval, (rule, toolName) => journalledRule(toolName, rule, toolApproval, turn))
      : forCall("approval rule", toolApproval),
  };
}

export function journalledNeedsApproval(toolName: string, tool: Tool, turn: Turn): Tool["needsApproval"] {
  return journalledRule(toolName, tool.needsApproval, tool, turn) as Tool["needsApproval"];
}

function journalledRule(toolName: string, rule: unknown, owner: object, turn: Turn): unknown {
  if (typeof rule !== "function") return rule;
  return ((input, options) =>
    journalled("approval rule", { toolName, toolCallId: options.toolCallId }, turn, () =>
      rule.call(owner, input, options),
    )) satisfies ForInput;
}

function journalled(what: string, { toolName, toolCallId }: Call, turn: Turn, decide: () => unknown) {
  // A turn that release 0.1.0 began has no answer in its journal, and a new operation would hold up its replay.
  if (turn.keyScheme === 1) return decide();
  return turn.call(`${what} for ${toolName} ${toolCallId}`, decide, { label: `${what} for ${toolName}` });
}
