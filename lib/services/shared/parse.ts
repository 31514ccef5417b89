import { z } from "zod";
import { isUnstorableText } from "@/db/errors";
import { isServiceError, ServiceError } from "./errors";

export function describeIssues(error: z.ZodError): string {
  return error.issues
    .slice(0, 5)
    .map((issue) => `${issue.path.map(String).join(".") || "body"}: ${issue.message}`)
    .join("; ");
}

export function parse<Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> {
  const parsed = schema.safeParse(input);
  if (!parsed.success) throw new ServiceError("invalid_input", describeIssues(parsed.error));
  return parsed.data;
}

/** The refusal to show, if the error is the caller's fault and not the server's. */
export function refusalOf(error: unknown): ServiceError | undefined {
  if (isServiceError(error)) return error;
  if (error instanceof z.ZodError) return new ServiceError("invalid_input", describeIssues(error));
  if (isUnstorableText(error)) return new ServiceError("invalid_input", "Text must not contain the NUL character.");
  return undefined;
}
