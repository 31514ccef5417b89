import { Annotation, interrupt, MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";
import { fromLangGraph } from "pausepoint/sdk/langgraph";
import { describe, expect, test } from "vitest";
import { frameworks, start, world } from "../support/stage";
import { calls } from "../support/world";

const { adapt, act, chat, langChainTools, ownGraph } = frameworks;
const [pay] = langChainTools();
const Notes = Annotation.Root({
  story: Annotation(),
  notes: Annotation({ reducer: (a, b) => [...a, ...b], default: () => [] }),
});
const run = (graph, input, options) => start((all) => fromLangGraph(graph, all), input, options);
const chatting = (graph, story, options) => start((all) => adapt.langGraph(graph, all), story.id, options);
const chain = (state, nodes) => new StateGraph(state).addSequence(nodes).addEdge(START, Object.keys(nodes)[0]);

describe("LangGraph", () => {
  test("a node's own model requests and tools are replayed, each to its own caller", async () => {
    const story = world.story([]);
    const release = story.hold("during pay b");
    let entries = 0;
    const graph = chain(Notes, {
      async work(state) {
        const topics = entries++ === 0 ? ["tides", "bees"] : ["bees", "tides"];
        const ask = async (topic) => `${topic}: ${(await chat().invoke([["system", `${Math.random()}`], topic])).text}`;
        const notes = (await Promise.all(topics.map(ask))).sort();
        for await (const chunk of await chat().stream("owls")) notes.push(chunk.text);
        for (const item of ["a", "b", "a"]) notes.push(await pay.invoke({ story: state.story, item }));
        return { notes };
      },
    }).compile();
    const started = await run(graph, { story: story.id });
    await story.reached("during pay b");
    await (await started.pause(release))();
    const { notes } = await started.result();
    expect(notes).toEqual([
      "bees: About bees",
      "tides: About tides",
      "About owls",
      "pay a done",
      "pay b done",
      "pay a done",
    ]);
    expect([entries, story.ran()]).toEqual([2, ["pay a", "pay a", "pay b"]]);
    const ended = (await started.items("events")).filter(
      ({ type, data }) => type === "operation.ended" && data.kind === "call",
    );
    expect(ended).toHaveLength(3);
  });

  test("interrupts and breakpoints wait for messages, and what came before them is not repeated", async () => {
    const story = world.story([]);
    const graph = chain(Notes, {
      async ask(state) {
        await pay.invoke({ story: state.story, item: "a" });
        return { notes: [interrupt("Which colour?"), interrupt({ question: "Which size?" })] };
      },
      last: () => ({ notes: ["last"] }),
    }).compile({ interruptBefore: ["last"] });
    const started = await run(graph, { story: story.id });
    await started.asks(/Which colour/);
    await started.send("blue");
    await started.asks(/Which size/);
    await (await started.pause())();
    await started.send(false);
    await started.asks(/breakpoint/);
    await started.send("go on");
    expect((await started.result()).notes).toEqual(["blue", false, "last"]);
    expect(story.ran()).toEqual(["pay a"]);
  });

  test("a replayed tool does not leave its answer to another", async () => {
    const story = world.story([calls("pay a", "pay b")]);
    const ifAllowed = (input) => (interrupt(`Pay ${input.item}?`) === "yes" ? act("pay", input) : "refused");
    const started = await chatting(ownGraph(langChainTools({ pay: ifAllowed })), story);
    const [first, second] = (await started.asks(/Pay/)).progress.note === "Pay a?" ? "ab" : "ba";
    await started.send("yes");
    await started.asks(new RegExp(`Pay ${second}`));
    await story.reached(`during pay ${first}`);
    await (await started.pause())();
    await started.send("no");
    await started.result();
    expect(story.ran()).toEqual([`pay ${first}`]);
  });

  test("the recursion limit counts across checkpoints", async () => {
    let passes = 0;
    const graph = chain(MessagesAnnotation, { spin: () => void passes++ || {} })
      .addEdge("spin", "spin")
      .compile();
    await expect(graph.invoke({ messages: [] }, { recursionLimit: 4 })).rejects.toThrow(/Recursion limit/);
    const plainPasses = passes;
    const started = await run(graph.withConfig({ recursionLimit: 4 }), { messages: [] });
    await expect(started.result()).rejects.toThrow(/taken 4 supersteps/);
    expect(passes).toBe(2 * plainPasses);
  });
});
