import "@/test/support/offline";
import { createOpenAI } from "@ai-sdk/openai";
import { END, MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";
import { ToolNode, toolsCondition } from "@langchain/langgraph/prebuilt";
import { ChatOpenAI } from "@langchain/openai";
import { Agent, OpenAIProvider, tool as openAiTool, Runner, setTracingDisabled } from "@openai/agents";
import { tool as aiTool, stepCountIs, ToolLoopAgent } from "ai";
import { createAgent, tool as langChainTool } from "langchain";
import { currentToolCall, fromAiSdk } from "pausepoint/sdk/ai";
import { fromLangGraph } from "pausepoint/sdk/langgraph";
import { fromOpenAIAgents } from "pausepoint/sdk/openai-agents";
import { z } from "zod";

setTracingDisabled(true);

export const instructions = "Be brief.";
export const schema = z.object({ story: z.string(), item: z.string() });

/** One agent written in each framework, with its real provider client pointed at the stand-in. */
export function frameworksAt(urls: { model: string; systems: string }) {
  const client = { apiKey: "none", baseURL: urls.model };
  const openai = createOpenAI(client);
  const chat = (fields = {}) => new ChatOpenAI({ model: "stand-in", apiKey: "none", configuration: client, ...fields });
  const runner = (config = {}) =>
    new Runner({ model: "stand-in", modelProvider: new OpenAIProvider(client), tracingDisabled: true, ...config });

  async function act(tool: string, { story, item }) {
    const body = JSON.stringify({ story, what: `${tool} ${item}`, key: currentToolCall()?.idempotencyKey });
    await fetch(urls.systems, { method: "POST", body });
    if (item === "broken") throw new Error("The card was declined");
    return `${tool} ${item} done`;
  }
  const basics = { pay: (input) => act("pay", input), look: (input) => act("look", input) };
  const each = (functions, make) => Object.entries(functions).map(([name, execute]) => make(name, execute));

  const aiTools = (functions = basics, more = {}) =>
    Object.fromEntries(each(functions, (name, execute) => [name, aiTool({ inputSchema: schema, execute, ...more })]));
  const langChainTools = (functions = basics) =>
    each(functions, (name, execute) => langChainTool(execute, { name, description: name, schema }));
  const openAiTools = (functions = basics, more = {}) =>
    each(functions, (name, execute) => openAiTool({ name, description: name, parameters: schema, execute, ...more }));

  function ownGraph(tools, state = MessagesAnnotation) {
    // On Chat Completions, `streaming` makes LangChain download a tokeniser.
    const model = chat({ streaming: true, useResponsesApi: true }).bindTools(tools);
    return new StateGraph(state)
      .addNode("think", async ({ messages }) => ({
        messages: [await model.invoke([{ role: "system", content: instructions }, ...messages])],
      }))
      .addNode("tools", new ToolNode(tools))
      .addEdge(START, "think")
      .addConditionalEdges("think", toolsCondition, ["tools", END])
      .addEdge("tools", "think")
      .compile();
  }

  const adapt = {
    ai: (source, options) => fromAiSdk(source, { result: ({ text }) => text, ...options }),
    langGraph: (source, options) =>
      fromLangGraph(source, {
        result: ({ messages }) => messages.at(-1).text,
        ...options,
      }),
    openAi: (source, options) =>
      fromOpenAIAgents(source, { runner: runner(), result: ({ finalOutput }) => finalOutput, ...options }),
  };

  /** `plain` runs it without Pausepoint. */
  const variants = {
    "ai-generate"(functions = basics) {
      const agent = new ToolLoopAgent({ model: openai("stand-in"), instructions, tools: aiTools(functions) });
      return { plain: (prompt) => agent.generate({ prompt }), adapted: (options) => adapt.ai(agent, options) };
    },
    "ai-stream"(functions = basics) {
      const settings = { model: openai("stand-in"), tools: aiTools(functions), stopWhen: stepCountIs(9) };
      return {
        plain: async (prompt) => (await new ToolLoopAgent({ ...settings, instructions }).stream({ prompt })).text,
        adapted: (options) => adapt.ai({ ...settings, system: instructions }, { stream: true, ...options }),
      };
    },
    "langgraph-prebuilt"(functions = basics) {
      const agent = createAgent({ model: chat(), systemPrompt: instructions, tools: langChainTools(functions) });
      return {
        plain: (prompt) => agent.invoke({ messages: [prompt] }),
        adapted: (options) => adapt.langGraph(agent, options),
      };
    },
    "langgraph-own"(functions = basics) {
      const graph = ownGraph(langChainTools(functions));
      return {
        plain: (prompt) => graph.invoke({ messages: [prompt] }),
        adapted: (options) => adapt.langGraph(graph, options),
      };
    },
    "openai-agents"(functions = basics) {
      const cashier = new Agent({ name: "cashier", instructions: "Take payments.", tools: openAiTools(functions) });
      const agent = new Agent({ name: "desk", instructions, tools: openAiTools(functions), handoffs: [cashier] });
      return { plain: (prompt) => runner().run(agent, prompt), adapted: (options) => adapt.openAi(agent, options) };
    },
  };

  /** For what does not depend on how the model is called. */
  const oneOfEach = ["ai-stream", "langgraph-prebuilt", "openai-agents"].map((name) => [name, variants[name]]);

  return {
    variants,
    modelUrl: urls.model,
    oneOfEach,
    adapt,
    act,
    basics,
    openai,
    chat,
    runner,
    aiTools,
    langChainTools,
    openAiTools,
    ownGraph,
  };
}
