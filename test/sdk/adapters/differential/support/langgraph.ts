import { tool } from "@langchain/core/tools";
import { Annotation, Command, MemorySaver, MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";
import { ToolNode, toolsCondition } from "@langchain/langgraph/prebuilt";
import { ChatOpenAI } from "@langchain/openai";
import { fromLangGraph } from "pausepoint/sdk/langgraph";
import { z } from "zod";
import type { Scenario } from "./faithful";

export const Notes = Annotation.Root({
  item: Annotation(),
  notes: Annotation({ reducer: (a, b) => [...a, ...b], default: () => [] }),
});

export const chain = (state, nodes) => new StateGraph(state).addSequence(nodes).addEdge(START, Object.keys(nodes)[0]);

export const toolOf = (name, work, more = {}) =>
  tool(work, { name, description: name, schema: z.object({ item: z.string() }), ...more });

function kitOf(outside) {
  const chat = (fields = {}) =>
    new ChatOpenAI({ model: "stand-in", apiKey: "none", maxRetries: 0, configuration: outside.client, ...fields });
  return {
    outside,
    chat,
    pay: toolOf("pay", ({ item }) => outside.effect(`pay ${item}`)),
    /** A model and its tools in a loop, not yet compiled. */
    loop(tools, { state = MessagesAnnotation, toolOptions = {}, nodeOptions = {}, model = chat() } = {}) {
      const bound = model.bindTools(tools);
      return new StateGraph(state)
        .addNode("think", async ({ messages }) => ({ messages: [await bound.invoke(messages)] }))
        .addNode("tools", new ToolNode(tools, toolOptions), nodeOptions)
        .addEdge(START, "think")
        .addConditionalEdges("think", toolsCondition, ["tools", "__end__"])
        .addEdge("tools", "think");
    },
  };
}

const summary = ({ messages, ...rest }) =>
  messages ? { ...rest, messages: messages.map(({ type, text }) => `${type}: ${text}`) } : rest;

const questionOf = ({ value }) => value.question ?? value.actionRequests?.map(({ name }) => name).join(", ") ?? value;

/** `graph` makes a compiled graph or an agent. `pick` chooses what is compared, and `options` are the adapter's. */
export function graphScenario({ graph, input = { messages: ["Go."] }, pick = summary, options = {}, ...rest }) {
  const scenarioFor = (adapt): Scenario => ({
    ...rest,
    build(outside) {
      const source = graph(kitOf(outside));
      return {
        input,
        adapted: (common) => adapt(source, { ...common, result: pick, ...options }),
        async plain() {
          // LangGraph needs a checkpointer only to resume from an interrupt.
          if (rest.answer) source.checkpointer = new MemorySaver();
          const config = { ...options.config, configurable: { thread_id: "plain" } };
          let output = await source.invoke(structuredClone(input), config);
          while (output?.__interrupt__) {
            const answers = output.__interrupt__.map((asked) => [asked.id, outside.ask(questionOf(asked))]);
            if (answers.length === 0) outside.ask("breakpoint");
            const resume = answers.length > 0 ? new Command({ resume: Object.fromEntries(answers) }) : null;
            output = await source.invoke(resume, config);
          }
          return pick(output);
        },
      };
    },
  });
  return { ...scenarioFor(fromLangGraph), under: (sdk) => scenarioFor(sdk.fromLangGraph) };
}
