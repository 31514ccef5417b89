import type { RunnableConfig } from "@langchain/core/runnables";
import { Command, type Interrupt } from "@langchain/langgraph";
import type { Turn } from "../adapter/turn.ts";

/** Only text is shown: `secrets` cannot hide part of a note, and an object often holds a tool's arguments. */
export function questionOf(interrupt: Interrupt | undefined): string {
  const value = interrupt?.value;
  if (typeof value === "string" && value !== "") return value;
  const { question, actionRequests } = Object(value);
  if (typeof question === "string" && question !== "") return question;
  const about = Array.isArray(actionRequests) ? ` about ${actionRequests.map(({ name }) => name).join(", ")}` : "";
  return `The graph is interrupted, and waits for a message${about}.`;
}

/** Waits for a message for each interrupt, and gives the input that resumes the graph. */
export async function answerInterrupts(interrupts: Interrupt[], turn: Turn): Promise<Command | null> {
  if (interrupts.length === 0) {
    await turn.ask("The graph is at a breakpoint. Any message lets it go on.");
    return null;
  }
  const resume: Record<string, unknown> = {};
  for (const interrupt of interrupts) resume[String(interrupt.id)] = await turn.ask(questionOf(interrupt));
  return new Command({ resume });
}

/**
 * A config in which `interrupt()` gives these answers in turn, and then throws. LangGraph counts a node's interrupts
 * together, so a tool that is replayed, and asks nothing, would otherwise leave its answer to the next tool.
 */
export function withAnswers<Config extends RunnableConfig>(config: Config, answers: unknown[]) {
  const { __pregel_scratchpad: shared, __pregel_send: send } = config.configurable ?? {};
  const scratchpad = { ...shared, interruptCounter: -1, resume: [...answers], nullResume: undefined };
  const configurable = {
    ...config.configurable,
    __pregel_scratchpad: scratchpad,
    __pregel_send: (writes: [string, unknown][]) => send?.(writes.filter(([channel]) => channel !== "__resume__")),
  };
  return { config: { ...config, configurable }, wantsAnswer: () => scratchpad.interruptCounter >= answers.length };
}
