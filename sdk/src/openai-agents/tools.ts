import { type FunctionTool, getClientToolSearchExecutor, type MCPServer, type Tool } from "@openai/agents";
import { refusal } from "../adapter/refusal.ts";
import { eitherSignal, isRejection, type ToolRequest, type Turn } from "../adapter/turn.ts";
import { PausepointError } from "../support/errors.ts";
import { journalledDecisions } from "./decisions.ts";
import { NestedRun } from "./nested-run.ts";
import type { RunData } from "./run-data.ts";
import { ToolFailureWatch } from "./tool-failure.ts";

export interface TurnWithData {
  turn: Turn;
  data: RunData;
}

export function callTool({ turn, data }: TurnWithData, request: ToolRequest, work: (signal: AbortSignal) => unknown) {
  return data.keepingChanges((withChanges) => turn.toolAfterReplayed(request, withChanges), work);
}

/** These would act on the world without passing the gate. */
export function refuseUngated(tool: Tool): void {
  if (tool.type !== "computer" && !(tool.type === "hosted_tool" && getClientToolSearchExecutor(tool))) return;
  const kind = tool.type === "computer" ? "a computer tool" : "a tool search that runs in the client";
  throw new PausepointError("invalid_argument", `Pausepoint cannot pause "${tool.name}", which is ${kind}`);
}

export function journalledTool(given: Tool, current: TurnWithData, hints?: unknown): Tool {
  refuseUngated(given);
  const decisions = journalledDecisions(given, current.turn);
  // The SDK knows some hosted tools by their identity.
  const tool = Object.keys(decisions).length > 0 ? copyWith(given, decisions) : given;
  if (tool.type === "function") return journalledFunction(tool, current, hints);
  if (tool.type === "shell" && tool.shell) {
    return { ...tool, shell: withMethods(tool.shell, ["run"], tool.name, current) };
  }
  if (tool.type !== "apply_patch") return tool;
  return { ...tool, editor: withMethods(tool.editor, ["createFile", "updateFile", "deleteFile"], tool.name, current) };
}

export async function mcpHints(servers: MCPServer[]): Promise<Map<string, unknown>> {
  const tools = (await Promise.all(servers.map((server) => server.listTools()))).flat();
  return new Map(tools.map((tool) => [tool.name, Reflect.get(tool, "annotations")]));
}

export function parsedOrText(input: string): unknown {
  try {
    return JSON.parse(input);
  } catch {
    return input;
  }
}

/** Only `asTool` gives a tool listeners. */
const isAgent = (tool: Tool) => "on" in tool;

function journalledFunction(tool: Extract<Tool, { type: "function" }>, current: TurnWithData, hints: unknown): Tool {
  const invoke: FunctionTool<unknown>["invoke"] = async (runContext, input, details) => {
    const watch = new ToolFailureWatch(details?.signal);
    const id = details?.toolCall?.callId ?? "";
    const nested = new NestedRun(current.data, id);
    const request = {
      name: tool.name,
      id,
      input: parsedOrText(input),
      hints,
      hiddenFailure: () => watch.failure,
      metered: { model: undefined, usage: () => nested.tokens() },
    };
    const invokeWith = (changes: object) => tool.invoke(runContext, input, copyWith(details ?? {}, changes));
    try {
      const stored = await callTool(current, request, (signal) =>
        nested.record(() => watch.during(() => invokeWith({ signal: eitherSignal(signal, details?.signal) }))),
      );
      if (stored === "" && isAgent(tool) && current.turn.keyScheme === 1) {
        throw refusal(`The agent behind ${tool.name} stopped for an approval, which release 0.1.0 did not store`);
      }
      return await nested.restore(stored, runContext, (resumeState) => {
        if (isAgent(tool)) return invokeWith({ resumeState });
        throw refusal(
          `The tool ${tool.name} passes on an approval from an agent inside it, which cannot be replayed. Give the agent's asTool() to its caller directly.`,
        );
      });
    } catch (error) {
      if (!isRejection(error)) throw error;
      // Thrown from here it would end the run, and the SDK's own error text leaves out the reason.
      if (!tool.outputSchema) return error.message;
      if (!tool.errorFunction) throw error;
      return tool.errorFunction(runContext, error, details);
    }
  };
  return copyWith(tool, { invoke });
}

/** The SDK runs these one after another and gives them no id, so their order names them. */
function withMethods<Target extends object>(
  target: Target,
  methods: (keyof Target & string)[],
  name: string,
  current: TurnWithData,
) {
  const journalled = methods.map((method) => [
    method,
    async (input: unknown, ...rest: unknown[]) => {
      const result = await callTool(current, { name, id: method, input }, () =>
        Reflect.apply(target[method] as () => unknown, target, [input, ...rest]),
      );
      if (typeof result !== "string") return result;
      // Text comes from whoever settled an unknown effect.
      const outcome = { type: "exit", exitCode: null };
      return { output: method === "run" ? [{ stdout: result, stderr: "", outcome }] : result };
    },
  ]);
  return Object.fromEntries(journalled) as Target;
}

/** The SDK keeps flags on these objects that a spread would drop. */
function copyWith<Original extends object>(original: Original, changes: object): Original {
  const properties = { ...Object.getOwnPropertyDescriptors(original), ...Object.getOwnPropertyDescriptors(changes) };
  return Object.create(Object.getPrototypeOf(original), properties);
}
