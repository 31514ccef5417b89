import { z } from "zod";
import { count, ms, pageOf, time, uuid, value } from "@/lib/contract/shared/answers";
import { commaList, id, pageLimit, reason, timeCursor } from "@/lib/contract/shared/inputs";
import type { Operations } from "@/lib/contract/shared/operation";

export const effectStatus = z.enum(["held", "in_flight", "succeeded", "failed", "unknown", "rejected"]);

export const effect = z
  .object({
    id: uuid,
    runId: uuid,
    step: count,
    key: z.string(),
    label: z.string().nullable(),
    status: effectStatus,
    details: value,
    idempotent: z.boolean(),
    reconcilable: z.boolean(),
    idempotencyKey: z.string(),
    attempts: count.describe("How often the gate has admitted it."),
    startedAt: time.nullable(),
    endedAt: time.nullable(),
    durationMs: ms.nullable(),
    note: z.string().nullable().describe("Why it is unknown, failed or rejected, or who resolved it."),
    leaked: z.boolean().describe("Its result arrived after the run had stopped or moved to another worker."),
    ambiguous: z
      .boolean()
      .describe(
        "It threw an error that does not say whether it happened. The step got that error, and may have gone on.",
      ),
    repeatOf: uuid.nullable().describe("Set while it is held because it would repeat this unknown effect."),
  })
  .meta({ id: "Effect" });

export const effectOperations = {
  listEffectNames: {
    route: "GET /effect-names",
    summary: "List the names of effects that are open, or have lately succeeded",
    input: z.object({}),
    answer: z.object({ items: z.array(z.string()).describe("The 200 most used, most used first.") }),
  },
  listEffects: {
    route: "GET /runs/{runId}/effects",
    summary: "List effects, oldest first",
    input: z.object({
      runId: id,
      status: commaList(effectStatus).optional(),
      limit: pageLimit(200, 1000),
      cursor: timeCursor,
    }),
    answer: pageOf(effect),
  },
  resolveEffect: {
    route: "POST /runs/{runId}/effects/{effectId}/resolve",
    summary: "Say whether an unknown effect happened",
    input: z.strictObject({
      runId: id,
      effectId: id,
      happened: z.boolean(),
      result: z.unknown().optional(),
      attempts: z.int().min(1).optional().describe("The effect's `attempts` at the time when you looked into it."),
    }),
    answer: effect,
  },
  rejectEffect: {
    route: "POST /runs/{runId}/effects/{effectId}/reject",
    summary: "Reject an effect held at the gate",
    input: z.strictObject({ runId: id, effectId: id, reason }),
    answer: effect,
  },
} satisfies Operations;
