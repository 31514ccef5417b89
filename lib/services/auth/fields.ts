import { z } from "zod";
import { maxPasswordLength, minPasswordLength } from "@/lib/domain/team";

/** The name of a person or a token, as it appears on the record. */
export const actorName = z
  .string()
  .trim()
  .min(1)
  .max(100)
  .regex(/^[^\p{Cc}\p{Cs}]*$/u, "must be one line of text");

export const emailAddress = z.string().trim().toLowerCase().pipe(z.email().max(254));

export const newPassword = z.string().min(minPasswordLength).max(maxPasswordLength);
