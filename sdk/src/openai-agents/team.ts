import { type Agent, Handoff } from "@openai/agents";
import { outsideRuns } from "../execution/scope.ts";
import { PausepointError } from "../support/errors.ts";
import { journalledGuardrails, journalledModel } from "./model.ts";
import { callTool, journalledTool, mcpHints, parsedOrText, refuseUngated, type TurnWithData } from "./tools.ts";

/** Refuses, before any run, what could not be paused. */
export function checkTeam(first: Agent): void {
  const team = new Set([first]);
  for (const agent of team) {
    if ("capabilities" in agent) {
      throw new PausepointError(
        "invalid_argument",
        `Pausepoint cannot pause "${agent.name}", which is a sandbox agent`,
      );
    }
    for (const tool of agent.tools) refuseUngated(tool);
    for (const next of agent.handoffs) team.add(next instanceof Handoff ? next.agent : next);
  }
}

/**
 * The agent, and all that it can hand off to, as one turn uses them. Each inherits from the author's own, which stays
 * as it is: a clone would lose its listeners.
 */
export function journalledTeam(first: Agent, current: TurnWithData): Agent {
  const { turn } = current;
  const members = new Map<Agent, Agent>();

  function member(agent: Agent): Agent {
    const known = members.get(agent);
    if (known) return known;
    const journalled: Agent = Object.create(agent);
    members.set(agent, journalled);
    const hints = new WeakMap<object, unknown>();
    return Object.assign<Agent, Partial<Agent>>(journalled, {
      model: typeof agent.model === "object" ? journalledModel(agent.model, turn, { label: agent.name }) : agent.model,
      inputGuardrails: journalledGuardrails(agent.inputGuardrails, turn),
      outputGuardrails: journalledGuardrails(agent.outputGuardrails, turn),
      handoffs: agent.handoffs.map((next) => (next instanceof Handoff ? handoff(next) : member(next))),
      // Listing a server's tools is a POST, but no write.
      getMcpTools: (...args) =>
        outsideRuns(async () => {
          const tools = await agent.getMcpTools(...args);
          const byName = await mcpHints(turn.policy.trustMcpHints ? agent.mcpServers : []);
          for (const tool of tools) hints.set(tool, byName.get(tool.name));
          return tools;
        }),
      getAllTools: async (...args) =>
        (await agent.getAllTools.apply(journalled, args)).map((tool) => journalledTool(tool, current, hints.get(tool))),
    });
  }

  /** Its `onHandoff` may do anything, so it counts as a tool. */
  function handoff(original: Handoff): Handoff {
    const agent = member(original.agent);
    return original.clone({
      agent,
      async onInvokeHandoff(runContext, input) {
        await callTool(current, { name: original.toolName, id: "handoff", input: parsedOrText(input) }, async () => {
          if ((await original.onInvokeHandoff(runContext, input)) === original.agent) return;
          throw new Error(
            `The handoff ${original.toolName} chose another agent than its own, which cannot be replayed`,
          );
        });
        return agent;
      },
    });
  }

  return member(first);
}
