import { OpenAIProvider, Runner, setTracingDisabled, tool } from "@openai/agents";
import OpenAI from "openai";
import { fromOpenAIAgents } from "pausepoint/sdk/openai-agents";
import { z } from "zod";
import type { Scenario } from "./faithful";

setTracingDisabled(true);

export const toolOf = (name, execute, more = {}) =>
  tool({ name, description: name, parameters: z.object({ item: z.string() }), execute, ...more });

function kitOf(outside) {
  const modelProvider = new OpenAIProvider({ openAIClient: new OpenAI({ ...outside.client, maxRetries: 0 }) });
  const runConfig = { model: "stand-in", modelProvider, tracingDisabled: true };
  const pay = (more = {}) => toolOf("pay", ({ item }) => outside.effect(`pay ${item}`), more);
  return { outside, runConfig, pay };
}

/** A field that is `undefined` in an item of the history may as well be missing. */
const summary = ({ history, ...rest }) => ({ ...rest, history: JSON.parse(JSON.stringify(history)) });

/** `agent` makes the first agent. `pick` chooses what is compared, and `options` are the adapter's. */
export function teamScenario({ agent, input = "Go.", context = {}, pick = summary, options = {}, ...rest }) {
  const scenarioFor = (adapt): Scenario => ({
    ...rest,
    build(outside) {
      const kit = kitOf(outside);
      const [first, runner] = [agent(kit), new Runner(kit.runConfig)];
      return {
        input: { input, context },
        adapted: (common) => adapt(first, { ...common, runner, result: pick, ...options }),
        async plain() {
          const own = structuredClone(context);
          let result = await runner.run(first, input, { ...options.run, context: own });
          while (result.interruptions.length > 0) {
            for (const item of result.interruptions) {
              const answer = outside.ask(`${item.name} ${item.rawItem.callId ?? item.rawItem.id}`);
              if (answer === "yes") result.state.approve(item);
              else result.state.reject(item, { message: `An operator refused this tool call: ${answer}` });
            }
            result = await runner.run(first, result.state, options.run);
          }
          const { finalOutput, lastAgent, history, state } = result;
          const { inputTokens, outputTokens, totalTokens } = state.usage;
          const usage = { inputTokens, outputTokens, totalTokens };
          const outcome = { finalOutput, lastAgent: lastAgent.name, history, context: own, usage };
          return pick(outcome);
        },
      };
    },
  });
  return { ...scenarioFor(fromOpenAIAgents), under: (sdk) => scenarioFor(sdk.fromOpenAIAgents) };
}
