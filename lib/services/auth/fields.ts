import { z } from "zod";

export const minPasswordLength = 12;
export const maxPasswordLength = 128;

/** The name of a person or a token, as it appears on the record. */
export const actorName = z
  .string()
  .trim()
  .min(1)
  .max(100)
  .regex(/^[^\p{Cc}\p{Cs}]*$/u, "must be one line of text");
