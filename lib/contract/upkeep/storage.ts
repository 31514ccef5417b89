import { z } from "zod";
import { count, time } from "@/lib/contract/shared/answers";
import { expected, nothing, optionalReason } from "@/lib/contract/shared/inputs";
import type { Operations } from "@/lib/contract/shared/operation";

/** As long as PAUSEPOINT_KEEP_RUNS_DAYS can be. */
const MAX_KEEP_HOURS = 99_999 * 24;

const keepHours = z
  .int()
  .min(1)
  .max(MAX_KEEP_HOURS)
  .nullable()
  .describe("How long an unfinished run keeps its history. Null follows PAUSEPOINT_KEEP_RUNS_DAYS.");

const trimSettings = z.object({ enabled: z.boolean(), keepHours });

const trimming = trimSettings
  .extend({
    defaultHours: count.nullable().describe("PAUSEPOINT_KEEP_RUNS_DAYS, in hours. Null if that is `forever`."),
    trimsAfterHours: count.nullable().describe("The age that is in force. Null if nothing is trimmed."),
  })
  .meta({ id: "Trimming" });
export type Trimming = z.infer<typeof trimming>;

const growthBytes = z.int().nullable().describe("The change since `growthSince`. Null if that is null.");

const storage = z.object({
  measuredAt: time.nullable().describe("Null until the first measurement, soon after the first start."),
  growthSince: time.nullable().describe("The oldest measurement of about the last day. Null if there is only one."),
  totalBytes: count.nullable().describe("The files of all the tables, with their indexes and free space."),
  growthBytes,
  freeBytes: count.nullable().describe("What is left on the embedded database's disk. Null for PostgreSQL."),
  agents: z
    .array(z.object({ agent: z.string(), bytes: count, growthBytes }))
    .describe("The rows of each agent's runs, without indexes, largest first. These are estimated from a sample."),
  trimming,
  heldBackBy: z
    .object({ standingHolds: count, holdsUnderReview: count, failedResumes: count })
    .describe("What is older than `trimsAfterHours` and still unresolved. Its runs keep their history from then on."),
});
export type Storage = z.infer<typeof storage>;

export const storageOperations = {
  getStorage: {
    route: "GET /storage",
    summary: "Get the database's size and growth, by agent",
    input: nothing,
    answer: storage,
  },
  configureTrimming: {
    route: "POST /storage/trimming",
    summary: "Turn trimming on or off, or change its age",
    input: z.strictObject({
      ...trimSettings.partial().shape,
      expected: expected(trimSettings.shape),
      reason: optionalReason,
    }),
    answer: trimming,
  },
} satisfies Operations;
