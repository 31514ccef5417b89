/** A run's history as a person reads it. */
import { z } from "zod";
import { count, json, ms, time, uuid } from "@/lib/contract/shared/answers";
import { id, pageLimit } from "@/lib/contract/shared/inputs";
import type { Operations } from "@/lib/contract/shared/operation";
import { tokenUsage } from "./batch";
import { event, eventId } from "./events";
import { operationStatus, trimmed } from "./run-parts";
import { loop, usage } from "./usage";
import { operationKind } from "./worker-protocol";

const storyOperation = z
  .object({
    type: z.literal("operation"),
    eventId: count.nullable().describe("The event that it is first known from. Null for a call in flight."),
    at: time,
    operationId: uuid,
    kind: operationKind,
    name: z.string(),
    status: operationStatus,
    duplicate: z.boolean().describe("It was not carried out, and got the result of the effect that it repeats."),
    durationMs: ms.nullable(),
    isModelCall: z.boolean(),
    model: z.string().nullable(),
    usage: tokenUsage.nullable(),
    childId: uuid.nullable(),
    details: json.optional(),
    reply: z
      .object({ text: z.string(), tools: z.array(z.string()) })
      .optional()
      .describe("What a model said, and the tools that it asked for. It takes the place of `result`."),
    result: json.optional(),
    error: json.optional(),
    gone: z
      .enum(["replaced", "not_stored"])
      .optional()
      .describe("Why it has no outcome: a later attempt's has replaced it, or it is no longer stored."),
  })
  .meta({ id: "StoryOperation" });
export type StoryOperation = z.infer<typeof storyOperation>;

const storyEvent = z
  .object({
    type: z.literal("event"),
    event,
    value: json.optional().describe("The run's input or result, or a message's body."),
  })
  .meta({ id: "StoryEvent" });
export type StoryEvent = z.infer<typeof storyEvent>;

const totals = usage.omit({ calls: true, effects: true });
export type FoldTotals = z.infer<typeof totals>;

const storyFold = z
  .object({
    type: z.literal("fold"),
    ...loop.shape,
    firstEventId: count,
    lastEventId: count,
    firstAt: time,
    lastAt: time,
    totals: totals.describe("Of everything from its first repeat to its last, with the model's calls between them."),
    isPartial: z
      .boolean()
      .describe("Its start is trimmed, or too far back. `times` is right, but its first time and totals begin later."),
    round: z.array(storyOperation).describe("The latest round."),
    events: z.array(storyEvent).describe("The latest few pauses, trips and other events during it."),
    eventCount: count,
  })
  .meta({ id: "StoryFold" });
export type StoryFold = z.infer<typeof storyFold>;

const entry = z.discriminatedUnion("type", [storyOperation, storyEvent, storyFold]);
export type StoryEntry = z.infer<typeof entry>;

const story = z.object({
  items: z.array(entry).describe("Oldest first. Their values are shortened."),
  nextCursor: z.string().nullable().describe("Pass it as `cursor` to get what came before. Null at the start."),
  attached: z.boolean(),
  withheld: z.enum(["erased", "forbidden"]).nullable().describe("Why no entry has a value."),
  trimmed: trimmed.nullable(),
});
export type Story = z.infer<typeof story>;

export const storyOperations = {
  getStory: {
    route: "GET /runs/{runId}/story",
    summary: "Get the latest part of a run's story, with its repeats folded",
    input: z.object({
      runId: id,
      cursor: eventId.optional().describe("The last event to include."),
      from: eventId.default(0).describe("The first event to include."),
      unfolded: z.stringbool().default(false).describe("`true` lists each repeat."),
      limit: pageLimit(40, 100),
    }),
    answer: story,
  },
} satisfies Operations;
