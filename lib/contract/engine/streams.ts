/** What a run's reader is sent. docs/streams.md explains it. */
import { z } from "zod";
import { count, value } from "@/lib/contract/shared/answers";
import { id, MAX_INT, numberInUrl } from "@/lib/contract/shared/inputs";
import type { Operations } from "@/lib/contract/shared/operation";
import { finishedStatuses } from "@/sdk/src/protocol";
import { errorSummary, typed } from "./batch";

const offset = count.describe("Its place in the run's stream, from 0. It is the same for every reader.");

export const streamItem = z
  .discriminatedUnion("type", [
    typed("chunk", {
      offset,
      value,
      operation: z
        .string()
        .optional()
        .describe(
          "Names the attempt at an operation that it was emitted in, or in reaction to. No other attempt in the run has this name. Absent if the step had not yet been given anything.",
        ),
    }).describe("A value that the run gave to `ctx.emit`."),
    typed("retract", { offset, operation: z.string() }).describe(
      "Discard the chunks of this `operation`. Any replacements come under another name.",
    ),
    typed("paused", { offset }).describe(
      "A hold has stopped the run, and nothing about the stop is in doubt. Of an attached run, it has stopped only the tools.",
    ),
    typed("in_doubt", { offset }).describe(
      "A hold has stopped the run, but it may still be acting. This takes the place of `paused` while the doubt lasts.",
    ),
    typed("resumed", { offset }).describe("The run is no longer stopped by a hold."),
    typed("end", {
      offset,
      status: z.enum(finishedStatuses),
      result: value.optional().describe("Only if it completed."),
      error: errorSummary.optional().describe("Only if it failed."),
    }).describe("The run has finished. This is the last item."),
  ])
  .meta({ id: "StreamItem", description: "More types may be added, so ignore those that you do not know." });

export const streamOffset = numberInUrl.int().min(0).max(MAX_INT);

export const streamOperations = {
  streamRun: {
    route: "GET /runs/{runId}/stream",
    summary: "Follow what a run emits, and its pauses, to its end; resumes from Last-Event-ID",
    input: z.object({ runId: id, from: streamOffset.default(0).describe("The offset of the first item wanted.") }),
    answer: streamItem,
    contentType: "text/event-stream",
  },
  getStreamPage: {
    route: "GET /dashboard/runs/{runId}/stream",
    summary: "Get the next items of a run's stream, without waiting for any",
    internal: true,
    input: z.object({ runId: id, from: streamOffset.default(0) }),
    answer: z.object({
      hasEmitted: z.boolean(),
      from: count.describe("Where the items begin. It is later than was asked if that is far from the stream's end."),
      next: count,
      hasMore: z.boolean(),
      items: z.array(streamItem),
    }),
  },
} satisfies Operations;
