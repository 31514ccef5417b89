import type { ModelMessage } from "ai";
import { isSix } from "./release.ts";
import type { Settings } from "./settings.ts";
import type { Step } from "./transcript.ts";
import { totalUsage } from "./usage.ts";
import { type Fields, isFields } from "./values.ts";

/** The loop of which a turn runs one step. */
export interface Loop {
  earlier: Step[];
  /** The messages that the earlier steps added. */
  responses: ModelMessage[];
  /** Whether another step follows this one, which must have ended. */
  goesOn(): Promise<boolean>;
}

const CALLBACK = /^(?:experimental_)?on([A-Z]\w*)$/;

/** What the end of AI SDK 7's loop gathers from all its steps. */
const GATHERED = [
  ...["content", "files", "sources", "warnings"],
  ...["toolCalls", "staticToolCalls", "dynamicToolCalls", "toolResults", "staticToolResults", "dynamicToolResults"],
];

/** The author's callbacks, each of which hears what it would hear in one long loop. */
export function loopCallbacks(own: Settings, loop: Loop): Fields {
  const callbacks = Object.entries(own).flatMap(([name, callback]) => {
    const moment = CALLBACK.exec(name)?.[1];
    if (!moment || typeof callback !== "function") return [];
    const hear = async (event: unknown) => {
      const heard = isFields(event) ? await eventInLoop(moment, event, loop) : stepEventInLoop(moment, event, loop);
      return heard && (callback as (event: unknown) => unknown)(heard);
    };
    return [[name, hear]];
  });
  return Object.fromEntries(callbacks);
}

/** A copy, because the turn's own step is what gets stored. */
export function stepInLoop(step: Step, loop: Loop): Step {
  const messages = [...(isSix() ? loop.responses : []), ...step.response.messages];
  const fields = { ...placed({ ...step }, loop), response: { ...step.response, messages } };
  return Object.assign(Object.create(Object.getPrototypeOf(step)), fields);
}

function stepEventInLoop(moment: string, event: unknown, loop: Loop): unknown {
  return moment === "StepEnd" || moment === "StepFinish" ? stepInLoop(event as Step, loop) : event;
}

/** `undefined` for an event that one loop would not have had. */
async function eventInLoop(moment: string, event: Fields, loop: Loop): Promise<Fields | undefined> {
  if (moment === "Start" && loop.earlier.length > 0) return undefined;
  if (moment === "Chunk") return chunkEventInLoop(event, loop);
  if (moment !== "End" && moment !== "Finish") return placed(event, loop);
  if (await loop.goesOn()) return undefined;

  const end = placed(event, loop);
  const steps = end.steps as Step[];
  const [finalStep, usage] = [steps.at(-1), totalUsage(steps)];
  if (isSix()) return { ...end, response: finalStep?.response, totalUsage: usage };
  const gathered = GATHERED.map((name) => [name, steps.flatMap((step) => Reflect.get(step, name) ?? [])]);
  const responseMessages = [...loop.responses, ...(event.responseMessages as ModelMessage[])];
  return { ...end, ...Object.fromEntries(gathered), finalStep, usage, totalUsage: usage, responseMessages };
}

async function chunkEventInLoop(event: Fields, loop: Loop): Promise<Fields | undefined> {
  const chunk: Fields = Object(event.chunk);
  if (chunk.type === "start" && loop.earlier.length > 0) return undefined;
  if (chunk.type !== "finish") return event;
  if (await loop.goesOn()) return undefined;
  const usage = chunk.totalUsage as Step["usage"];
  return { ...event, chunk: { ...chunk, totalUsage: totalUsage([...loop.earlier, { usage }]) } };
}

/** Moves the fields that say where in a loop something happens. */
function placed(fields: Fields, loop: Loop): Fields {
  const { stepNumber, steps } = fields;
  const callId = Reflect.get(loop.earlier[0] ?? {}, "callId");
  return {
    ...fields,
    ...(typeof stepNumber === "number" && { stepNumber: stepNumber + loop.earlier.length }),
    ...(Array.isArray(steps) && { steps: [...loop.earlier, ...steps.map((step) => stepInLoop(step, loop))] }),
    ...("callId" in fields && callId && { callId }),
  };
}
