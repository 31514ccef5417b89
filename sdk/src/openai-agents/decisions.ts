/**
 * The author's functions that decide whether a tool runs, and what the model hears of it. Each is a call, because it may
 * answer differently on a replay: it may ask a model or a person, or look at what the tool has since done.
 */
import { type Tool, tool as toolOf } from "@openai/agents";
import type { Turn } from "../adapter/turn.ts";
import { isInsideOperation } from "../execution/scope.ts";

type Decide = (...args: never[]) => unknown;

/** `tool()` makes a function even of `needsApproval: true`. Wrapped, the SDK would take that for a rule of the author's. */
const FIXED_RULE = String(
  toolOf({
    name: "probe",
    description: "",
    parameters: { type: "object", properties: {}, required: [], additionalProperties: false },
    execute() {},
  }).needsApproval,
);

/** The fields of the tool that are to be replaced. */
export function journalledDecisions(tool: Tool, turn: Turn): object {
  if (turn.keyScheme === 1) return {};
  const journalled = (what: string, decide: Decide | undefined, callIdIn: (args: unknown[]) => unknown) =>
    decide &&
    ((...args: never[]) => {
      if (isInsideOperation()) return decide(...args);
      const label = `${what} for ${tool.name}`;
      return turn.call(`${label} ${callIdIn(args)}`, () => decide(...args), { label });
    });
  const rule = (decide: Decide) => journalled("approval rule", decide, ([, , callId]) => callId);
  const approver = (decide: Decide | undefined) =>
    journalled("approval", decide, ([, item]) => Object(item).rawItem.callId ?? Object(item).rawItem.id);
  const guardrails = (given: { name: string; run: Decide }[] | undefined) =>
    given?.map((guardrail) => ({
      ...guardrail,
      run: journalled(`guardrail ${guardrail.name}`, guardrail.run, ([data]) => Object(data).toolCall.callId),
    }));

  switch (tool.type) {
    case "function":
      return {
        needsApproval: String(tool.needsApproval) === FIXED_RULE ? tool.needsApproval : rule(tool.needsApproval),
        inputGuardrails: guardrails(tool.inputGuardrails),
        outputGuardrails: guardrails(tool.outputGuardrails),
      };
    case "hosted_tool": {
      const decide = tool.providerData?.on_approval;
      return decide ? { providerData: { ...tool.providerData, on_approval: approver(decide) } } : {};
    }
    default:
      return { needsApproval: rule(tool.needsApproval), onApproval: approver(Reflect.get(tool, "onApproval")) };
  }
}
