import { Command, type Interrupt } from "@langchain/langgraph";
import type { GraphStep } from "./graph-step.ts";

/** Only text is shown: `secrets` cannot hide part of a note, and an object often holds a tool's arguments. */
export function questionOf(interrupt: Interrupt | undefined): string {
  if (!interrupt) return "The graph is at a breakpoint. Any message lets it go on.";
  const { value } = interrupt;
  if (typeof value === "string" && value !== "") return value;
  const { question, actionRequests } = Object(value);
  if (typeof question === "string" && question !== "") return question;
  const about = Array.isArray(actionRequests) ? ` about ${actionRequests.map(({ name }) => name).join(", ")}` : "";
  return `The graph is interrupted, and waits for a message${about}.`;
}

/** Waits for a message for each interrupt, and gives the input that resumes the graph. */
export async function answerInterrupts(interrupts: Interrupt[], { turn, places }: GraphStep): Promise<Command | null> {
  const { questions } = turn;
  const raised = places.takeInterrupts(interrupts);
  if (interrupts.length === 0) {
    await questions.ask(questionOf(undefined), "breakpoint");
    return null;
  }
  if (interrupts.length > 1) await questions.distrustOrder();
  // Which of its parallel interrupts the graph reports can depend on their timing. So a replay also answers those that
  // it answered before, and only those if it went on from there.
  const { answered, wentOn } = questions.recall(raised.map(({ place }) => place));
  const due = raised.filter(
    ({ interrupt, place }) => answered.includes(place) || (!wentOn && interrupts.some(({ id }) => id === interrupt.id)),
  );
  const answers = due.map(async ({ interrupt, place }) => [
    interrupt.id,
    await questions.ask(questionOf(interrupt), place),
  ]);
  return new Command({ resume: Object.fromEntries(await Promise.all(answers)) });
}
