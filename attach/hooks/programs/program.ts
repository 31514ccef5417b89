/** What differs between coding agents: the events that they send a hook, and the replies that they obey. */
import type { EndReport } from "@/attach/gate/session";
import { PausepointError } from "@/sdk/src/support/errors";
import type { ProgramName } from "./names";

/** A hook's standard input. It is another program's, so each field is checked where it is used. */
export type Payload = Record<string, unknown>;

export interface ToolCall {
  id: string;
  /** The main conversation or a subagent. They share a run, and end their turns separately. */
  thread: string;
  tool: string;
  input: unknown;
}

/** What an event says of tools that were admitted earlier. */
export type Ending =
  | { of: "call"; id: string; report: EndReport }
  /** The calls that another call made on its way. Their ids are its own, a colon, and more. */
  | { of: "parts"; id: string; report: EndReport }
  /** The thread has gone on, so what it has not reported by now is unknown. */
  | { of: "thread"; thread: string }
  /** Unless the program exits, its background work outlives the conversation. */
  | { of: "session"; isExit: boolean };

export interface Program {
  name: ProgramName;
  /** The events that come before a tool, where a hook can block it. */
  gateEvents: string[];
  /** The events that open the run, or end a tool, a turn or the run. */
  reportEvents: string[];
  /** Whether the call goes ahead without asking. */
  passes(call: ToolCall, payload: Payload): boolean;
  /** The tools that only read. They pass, and are reported as calls. */
  reading: string[];
  /** Those of them that are there to be asked again until something has changed. */
  polling: string[];
  /** How long the tool can take before the program gives it up. */
  timeoutMs(call: ToolCall): number;
  /** Once a tool is held, how long its thread's earlier tools can still report. Unset if the program says when they cannot. */
  reportsWhileHeldMs?: number;
  /** `undefined` if the server need not hear of the event. */
  endings(payload: Payload): Ending[] | undefined;
  /** What to print on standard output with a denial. The reason also goes to standard error, and the exit code is 2. */
  denial(event: string, reason: string, isKilled: boolean): string;
}

export function fieldOf(value: unknown, name: string): unknown {
  return typeof value === "object" && value !== null ? (value as Payload)[name] : undefined;
}

export function textIn(payload: Payload, name: string): string {
  const value = payload[name];
  if (typeof value === "string" && value !== "") return value;
  throw new PausepointError("invalid_argument", `The hook's input has no ${name}.`);
}

export function threadOf({ agent_id }: Payload): string {
  return typeof agent_id === "string" ? agent_id : "main";
}

export function callIn(payload: Payload): ToolCall {
  const tool = textIn(payload, "tool_name");
  return { id: textIn(payload, "tool_use_id"), thread: threadOf(payload), tool, input: payload.tool_input };
}
