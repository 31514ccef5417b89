import { z } from "zod";
import { mendText } from "@/lib/contract/shared/mend-text";
import { namePattern } from "@/sdk/src/protocol";

export const id = z.guid("must be a UUID").toLowerCase();

export const MAX_IDS = 1000;
export const ids = z.array(id).min(1).max(MAX_IDS);

export const agentName = z
  .string()
  .regex(
    namePattern,
    "must be up to 100 letters, digits, dots, dashes or underscores, and start with a letter or digit",
  );

export function text(maxLength: number): z.ZodString {
  return z
    .string()
    .max(maxLength)
    .refine((value) => !/[\0\p{Cs}]/u.test(value), "must not contain NUL or half a surrogate pair");
}

export const reason = text(2000).trim().min(1, "must say why");

/** A form's empty field means no reason. */
export const optionalReason = text(2000)
  .trim()
  .nullish()
  .transform((value) => value || null);

/** For an order to stop, which no text may refuse: what is too long is cut, and what cannot be stored is replaced. */
export const mendedReason = z.string().overwrite((given) => mendText(given, 2000));

const labelName = z
  .string()
  .regex(/^[\p{L}\p{N}][\p{L}\p{N}._/:-]{0,99}$/u, "must be up to 100 letters, digits or . _ / : -");

export const labels = z.preprocess(
  (given, context) => {
    // A record drops this name without a word, which would widen a hold's scope.
    if (Object.hasOwn(Object(given), "__proto__")) context.addIssue("must not have a label named __proto__");
    return given;
  },
  z.record(labelName, text(200)).refine((given) => Object.keys(given).length <= 32, "must be 32 labels at most"),
);

/** `a,b` in a query string, or a list. */
export function commaList<Item extends z.ZodType>(item: Item): z.ZodType<z.output<Item>[]> {
  return z.preprocess(
    (value) => [value].flat().flatMap((part) => (typeof part === "string" ? part.split(",") : [part])),
    z.array(item).max(MAX_IDS),
  );
}

/** In milliseconds. A zone can carry a four-digit year to where the database cannot read it. */
export const time = z.iso
  .datetime({ offset: true, error: "must be an ISO 8601 time with its zone" })
  .transform((given) => new Date(given).getTime())
  .refine((ms) => ms >= 0 && ms < Date.UTC(10_000, 0), "must be in the years 1970 to 9999");

const DAY_MS = 86_400_000;

export const durationMs = z.int().min(1).max(DAY_MS);

export const budget = z.strictObject({ signalMs: durationMs, drainMs: durationMs, checkpointMs: durationMs });

export const agentSettings = z.object({
  budget,
  overrun: z.enum(["wait", "abort"]),
  gapWarnMs: durationMs,
  resumeTimeoutMs: durationMs,
});

/** The name of a person or a token, as it appears on the record. */
export const actorName = z
  .string()
  .trim()
  .min(1)
  .max(100)
  .regex(/^[^\p{Cc}\p{Cs}]*$/u, "must be one line of text");
