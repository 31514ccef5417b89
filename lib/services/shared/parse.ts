import { z } from "zod";
import { isUnstorableText } from "@/db/errors";
import { asSentence } from "@/lib/domain/shared/field-problems";
import { isServiceError, ServiceError } from "./errors";
import { describeIssue } from "./issue-words";

const MOST_IN_MESSAGE = 5;
const MOST_FIELDS = 50;

const pathOf = ({ path }: z.core.$ZodIssue) => path.map(String).join(".");

export function describeIssues(error: z.ZodError): string {
  return error.issues
    .slice(0, MOST_IN_MESSAGE)
    .map((issue) => `${pathOf(issue) || "body"}: ${issue.message}`)
    .join("; ");
}

function invalidInput(error: z.ZodError): ServiceError {
  const fields = error.issues
    .slice(0, MOST_FIELDS)
    .map((issue) => ({ path: pathOf(issue), message: asSentence(issue.message) }));
  return new ServiceError("invalid_input", describeIssues(error), fields);
}

export function parse<Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> {
  const parsed = schema.safeParse(input, { error: describeIssue });
  if (!parsed.success) throw invalidInput(parsed.error);
  return parsed.data;
}

/** The refusal to show, if the error is the caller's fault and not the server's. */
export function refusalOf(error: unknown): ServiceError | undefined {
  if (isServiceError(error)) return error;
  if (error instanceof z.ZodError) return invalidInput(error);
  if (isUnstorableText(error)) return new ServiceError("invalid_input", "Text must not contain the NUL character.");
  return undefined;
}
