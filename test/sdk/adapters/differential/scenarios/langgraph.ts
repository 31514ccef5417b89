import { inspect } from "node:util";
import { Document } from "@langchain/core/documents";
import { AIMessage, ToolMessage } from "@langchain/core/messages";
import {
  Annotation,
  Command,
  DeltaChannel,
  entrypoint,
  interrupt,
  MessagesAnnotation,
  messagesDeltaReducer,
  Overwrite,
  Send,
  START,
  StateGraph,
  task,
  UntrackedValueChannel,
} from "@langchain/langgraph";
import { createAgent, createMiddleware, humanInTheLoopMiddleware, toolStrategy } from "langchain";
import { z } from "zod";
import { chain, graphScenario, Notes, toolOf } from "../support/langgraph";
import { calls } from "../support/model";
import { awkward, image, lookAlike, mcpCall, Row, results, webSearch } from "./values";

const input = { item: "a" };
const Chat = Annotation.Root({ ...MessagesAnnotation.spec, ...Notes.spec });
const onlySmall = (question) => (question.includes("small") ? "yes" : "no");
const shown = (value) => inspect(value, { depth: null });

const fanOut = (node) =>
  new StateGraph(Notes)
    .addNode("branch", node)
    .addConditionalEdges(START, () => ["small", "large"].map((item) => new Send("branch", { item })));

/** A node that looks something up, asks, and pays only on a yes. */
const review =
  ({ outside, pay }) =>
  async ({ item }) => {
    await outside.read();
    const verdict = interrupt(`Refund ${item}?`);
    if (verdict === "yes") await pay.invoke({ item });
    return { notes: [`${item}: ${verdict}`] };
  };

/** Calls its tools once, and ends. */
const once = (tools, { loop }, options = {}) => loop(tools, { state: Chat, ...options });

export const graphs = {
  "a model and its tools in a loop, with an error and an invalid input": graphScenario({
    graph: ({ loop, pay }) => loop([pay, toolOf("fail", () => Promise.reject(new Error("Declined")))]).compile(),
    model: [{ calls: [...calls("pay a", "pay b", "fail c").calls, { tool: "pay", input: { item: 5 } }] }],
    effects: ["pay a", "pay b"],
  }),

  "parallel branches that each ask": graphScenario({
    graph: (kit) => fanOut(review(kit)).compile(),
    input,
    answer: onlySmall,
    effects: ["pay small"],
  }),

  "parallel subgraphs that each ask, two levels down": graphScenario({
    graph(kit) {
      const middle = chain(Notes, { inner: chain(Notes, { review: review(kit) }).compile() }).compile();
      return fanOut(async ({ item }) => ({ notes: (await middle.invoke({ item })).notes })).compile();
    },
    input,
    answer: onlySmall,
    effects: ["pay small"],
  }),

  "parallel subgraphs that make the same tool call, and keep what each got": graphScenario({
    graph({ outside }) {
      const reserve = toolOf("reserve", async () => {
        const ticket = `ticket ${outside.effects.filter((what) => what === "reserve").length}`;
        await outside.effect("reserve");
        return ticket;
      });
      const book = toolOf("book", ({ item }) => outside.effect(`book ${item.split(",")[0]}`));
      const inner = chain(Notes, {
        async work({ item }) {
          await outside.read();
          await book.invoke({ item: `${item}, ${await reserve.invoke({ item: "any" })}` });
        },
      }).compile();
      return fanOut(async ({ item }) => void (await inner.invoke({ item }))).compile();
    },
    input,
    effects: ["reserve", "reserve", "book small", "book large"],
  }),

  "a node's parallel requests that differ only in their system messages": graphScenario({
    graph: ({ outside, chat }) =>
      chain(Notes, {
        async judge() {
          const ask = async (role) => {
            await outside.read();
            return `${role}: ${(await chat().invoke([["system", role], "Well?"])).text}`;
          };
          const notes = await Promise.all(["judge 1", "judge 2"].map(ask));
          for await (const chunk of await chat().stream("And?"))
            notes.push(notes.length === 2 ? chunk.text : notes.pop() + chunk.text);
          return { notes };
        },
      }).compile(),
    input,
    model: ({ system }) => ({ text: `says ${system}` }),
    effects: [],
  }),

  "interrupts in turn, and a breakpoint": graphScenario({
    graph: ({ pay }) =>
      chain(Notes, {
        ask: () => ({ notes: [interrupt("Which colour?"), interrupt({ question: "Which size?" })] }),
        last: async ({ notes }) => ({ notes: [await pay.invoke({ item: notes.join(" ") })] }),
      }).compile({ interruptBefore: ["last"] }),
    input,
    answer: (question) => (question.includes("colour") ? "blue" : false),
    effects: ["pay blue false"],
  }),

  "createAgent's parallel tools that each ask": graphScenario({
    graph({ outside, chat }) {
      const pay = toolOf("pay", async ({ item }) => {
        await outside.read();
        return interrupt(`Pay ${item}?`) === "yes" ? outside.effect(`pay ${item}`) : "refused";
      });
      return createAgent({ model: chat(), tools: [pay] });
    },
    model: [calls("pay small", "pay large")],
    answer: onlySmall,
    effects: ["pay small"],
  }),

  "a tool that asks, inside a subgraph": graphScenario({
    graph({ loop, outside }) {
      const pay = toolOf("pay", ({ item }) => outside.effect(`pay ${item} ${interrupt("How?")}`));
      return chain(MessagesAnnotation, { desk: loop([pay]).compile() }).compile();
    },
    model: [calls("pay a")],
    answer: () => "by card",
    effects: ["pay a by card"],
  }),

  "createAgent's approvals, middleware and structured response": graphScenario({
    graph: ({ chat, pay }) =>
      createAgent({
        model: chat(),
        tools: [pay],
        responseFormat: toolStrategy({ title: "answer", type: "object", properties: { item: { type: "string" } } }),
        middleware: [
          humanInTheLoopMiddleware({ interruptOn: { pay: true } }),
          createMiddleware({
            name: "after",
            stateSchema: z.object({ mood: z.string().default("calm") }),
            afterAgent() {},
          }),
        ],
      }),
    model: [calls("pay a"), calls("answer yes")],
    answer: () => ({ decisions: [{ type: "edit", editedAction: { name: "pay", args: { item: "less" } } }] }),
    effects: ["pay less"],
  }),

  "a graph inside a tool that pays, and then asks in parallel branches": graphScenario({
    graph(kit) {
      const inner = new StateGraph(Notes)
        .addNode("deposit", async () => ({ notes: [await kit.pay.invoke({ item: "deposit" })] }))
        .addNode("branch", review(kit))
        .addEdge(START, "deposit")
        .addConditionalEdges("deposit", () => ["small", "large"].map((item) => new Send("branch", { item })))
        .compile();
      const delegate = toolOf("delegate", async () =>
        [...(await inner.invoke(input)).notes, interrupt("All small?")].join(),
      );
      return once([delegate], kit).compile();
    },
    model: [calls("delegate a")],
    answer: onlySmall,
    effects: ["pay deposit", "pay small"],
  }),

  "a graph inside a tool that hands over to a node of the parent": graphScenario({
    graph(kit) {
      const goto = new Send("billing", { item: new Date(0) });
      const router = chain(Notes, {
        choose: () => new Command({ graph: Command.PARENT, goto, update: { notes: [1n] } }),
      }).compile();
      const route = toolOf("route", () => router.invoke(input));
      return new StateGraph(Notes)
        .addNode("desk", () => route.invoke(input), { ends: ["billing"] })
        .addNode("billing", async ({ item }) => ({ notes: [await kit.pay.invoke({ item: item.toISOString() })] }))
        .addEdge(START, "desk")
        .compile();
    },
    input,
    effects: ["pay 1970-01-01T00:00:00.000Z"],
  }),

  "a subgraph's tool that returns a Command for the parent": graphScenario({
    graph(kit) {
      const transfer = toolOf("transfer", () => new Command({ graph: Command.PARENT, goto: "billing" }));
      return new StateGraph(Chat)
        .addNode("desk", once([transfer], kit).compile(), { ends: ["billing"] })
        .addNode("billing", async () => ({ notes: [await kit.pay.invoke(input)] }))
        .addEdge(START, "desk")
        .compile();
    },
    model: [calls("transfer a")],
    effects: ["pay a"],
  }),

  "a tool's Command, and a DeltaChannel": graphScenario({
    graph({ loop }) {
      const note = ({ item }, { toolCall }) => {
        const messages = [new ToolMessage({ content: "noted", tool_call_id: toolCall.id })];
        return new Command({ update: { notes: item === "b" ? new Overwrite([item]) : [item], messages } });
      };
      const messages = new DeltaChannel(messagesDeltaReducer, { snapshotFrequency: 3 });
      return loop([toolOf("note", note)], { state: Annotation.Root({ ...Notes.spec, messages }) }).compile();
    },
    model: [calls("note a"), calls("note b")],
    input: { messages: [{ role: "user", content: "Go." }] },
    effects: [],
  }),

  "a subgraph that remembers its last invocation": graphScenario({
    graph() {
      const diary = chain(Notes, { write: ({ item }) => ({ notes: [item] }) }).compile({ checkpointer: true });
      return chain(Notes, {
        day: async ({ notes }) => ({ notes: [(await diary.invoke({ item: notes.length })).notes] }),
      })
        .addConditionalEdges("day", ({ notes }) => (notes.length < 2 ? "day" : "__end__"))
        .compile();
    },
    input,
    answer: () => "unused",
    effects: [],
    result: { item: "a", notes: [[0], [0, 1]] },
  }),

  "the functional API's parallel tasks that each ask": graphScenario({
    graph(kit) {
      const each = task("review", review(kit));
      return entrypoint("refunds", async () => ({
        all: await Promise.all(["small", "large"].map((item) => each({ item }))),
      }));
    },
    input,
    answer: onlySmall,
    effects: ["pay small"],
  }),

  "awkward values in the state, in a Send, and in a message": graphScenario({
    graph() {
      const values = () => ({
        ...awkward(),
        lookAlike: lookAlike(),
        known: [
          new Document({ pageContent: "a", metadata: { at: new Date(0) } }),
          /a/giu,
          new URL("http://127.0.0.1/"),
        ],
        message: new AIMessage({ id: "one", content: "", additional_kwargs: awkward() }),
      });
      const show = ({ item: { message, ...rest } }) => ({
        notes: [shown([rest, message.type, message.additional_kwargs])],
      });
      return chain(Notes, { put: () => ({ item: values() }), read: show })
        .addNode("sent", show)
        .addConditionalEdges("read", ({ item }) => new Send("sent", { item }))
        .compile();
    },
    input,
    pick: ({ notes, item }) => [notes, item.date, item.big],
    effects: [],
  }),

  "awkward results of tools, artifacts and inputs": graphScenario({
    graph(kit) {
      const artifact = () => [new Document({ pageContent: "a" }), awkward()];
      const find = toolOf("find", () => ["found", artifact()], { responseFormat: "content_and_artifact" });
      const echo = toolOf("echo", ({ item }) => item, { schema: z.object({ item: z.any() }) });
      return once([find, toolOf("get", ({ item }) => results[item]())], kit)
        .addNode("echo", async () => ({ notes: [shown(await echo.invoke({ item: awkward() }))] }))
        .addEdge(START, "echo")
        .compile();
    },
    model: [calls("find a", ...Object.keys(results).map((item) => `get ${item}`))],
    pick: ({ notes, messages }) => [
      notes,
      messages.at(-1).text,
      JSON.stringify(messages[2].artifact[0]),
      messages[2].artifact[1],
    ],
    effects: [],
  }),

  "an instance in a subgraph's state, and an untracked value": graphScenario({
    graph() {
      const inner = chain(Notes, {
        put: () => ({ item: new Row() }),
        read: ({ item }) => ({ item: item instanceof Row }),
      });
      return chain(Annotation.Root({ ...Notes.spec, handle: new UntrackedValueChannel() }), {
        open: async () => ({ handle: () => "open", notes: [(await inner.compile().invoke(input)).item] }),
        use: ({ handle }) => ({ notes: [handle()] }),
      }).compile();
    },
    input,
    pick: ({ notes }) => notes,
    effects: [],
    result: [true, "open"],
  }),

  "a search that the provider runs, streamed, and structured output": graphScenario({
    graph: ({ chat }) =>
      chain(Chat, {
        async search({ messages }) {
          const model = chat({ useResponsesApi: true, streaming: true }).bindTools([{ type: "web_search" }]);
          return { messages: [await model.invoke(messages)] };
        },
        async sum({ messages }) {
          const model = chat({ useResponsesApi: true }).withStructuredOutput(z.object({ total: z.number() }));
          return { notes: [await model.invoke([...messages, "Sum it."])] };
        },
      }).compile(),
    model: ({ body }) => (body.stream ? { items: [webSearch], text: "Found." } : { text: '{"total":5}' }),
    effects: [],
  }),

  "an MCP server that the provider calls": graphScenario({
    graph({ chat }) {
      const shop = { type: "mcp", server_label: "shop", server_url: "http://127.0.0.1/", require_approval: "never" };
      const model = chat({ useResponsesApi: true }).bindTools([shop]);
      return chain(Chat, { buy: async ({ messages }) => ({ messages: [await model.invoke(messages)] }) }).compile();
    },
    model: () => ({ items: [mcpCall], text: "Paid." }),
    effects: ["shop pay"],
  }),
};

export const images = graphScenario({
  graph(kit) {
    const shot = toolOf("shot", ({ item }) => [{ type: "image_url", image_url: { url: image(item, 3) } }]);
    return once([shot], kit).compile();
  },
  model: [calls("shot A", "shot B", "shot C")],
  effects: [],
});
