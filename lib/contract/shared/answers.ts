/** The fields that answers are built from. A schema with an `id` becomes a named component of the OpenAPI document. */
import { z } from "zod";
import type { Json } from "@/sdk/src/protocol";

export const uuid = z.string().meta({ format: "uuid" });
export const time = z.string().meta({ format: "date-time" });
export const count = z.int().min(0);
export const ms = z.number();

export const value = z.unknown().describe("Any value, in the JSON form of the stored encoding.");
export const json = value as z.ZodType<Json>;

/**
 * A set of codes that may grow. Our own types list the codes. The OpenAPI document calls the field a string, because
 * an `enum` would make generated clients fail on a new code.
 */
export function openCode<const Code extends string>(codes: readonly Code[], description: string): z.ZodType<Code> {
  const open = z.string().meta({ description: `${description} More may be added.`, "x-extensible-enum": codes });
  return open as z.ZodType as z.ZodType<Code>;
}

export function pageOf<Item extends z.ZodType>(item: Item) {
  return z.object({
    items: z.array(item),
    nextCursor: z.string().nullable().describe("Pass it as `cursor` to get the next page. Null on the last page."),
  });
}

export const actor = z
  .object({ kind: z.enum(["user", "token", "system"]), id: z.string(), name: z.string() })
  .meta({ id: "Actor" });

export const spread = z.object({ count, p50Ms: ms, p95Ms: ms, maxMs: ms });
export type Spread = z.infer<typeof spread>;

export const diskTrouble = z.object({ state: z.enum(["low", "full"]), freeBytes: count });
export type DiskTrouble = z.infer<typeof diskTrouble>;

/** The answer of a command that deletes something. */
export const removed = z.object({ id: uuid });

const fieldProblem = z.object({
  path: z.string().describe("Such as `reason` or `blackouts.1.toDate`. Empty for the request as a whole."),
  message: z.string().describe("A sentence to show beside that field."),
});
export type FieldProblem = z.infer<typeof fieldProblem>;

export const errorAnswer = z
  .object({
    error: z.object({
      code: z.string(),
      message: z.string(),
      fields: z.array(fieldProblem).optional().describe("The fields that were refused, if any."),
    }),
  })
  .meta({ id: "Error" });
