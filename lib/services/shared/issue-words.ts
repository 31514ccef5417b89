import type { z } from "zod";
import { formatDuration } from "@/lib/domain/shared/format";

type Issue = z.core.$ZodRawIssue;

const typeWords: Record<string, string> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  object: "an object",
  record: "an object",
};

const formatWords: Record<string, string> = {
  email: "an email address, such as ada@example.com",
  url: "a web address, such as https://example.com",
  date: "a date, such as 2030-01-31",
  datetime: "an ISO 8601 time",
  guid: "a UUID",
  uuid: "a UUID",
};

function describeBound({ origin, path }: Issue, relation: string, bound: number | bigint): string {
  const figure = bound.toLocaleString("en-US");
  if (origin === "string") return `must be ${relation} ${figure} ${bound === 1 ? "character" : "characters"} long`;
  if (origin === "array") return `must have ${relation} ${figure} ${bound === 1 ? "item" : "items"}`;
  // The API takes milliseconds where a form takes seconds, so a bare figure would mislead one of them.
  const isDuration = String(path?.at(-1)).endsWith("Ms");
  return `must be ${relation} ${isDuration ? formatDuration(Number(bound)) : figure}`;
}

/** Replaces zod's stock messages. A message that a schema gives for itself is used before these. */
export function describeIssue(issue: Issue): string {
  switch (issue.code) {
    case "invalid_type":
      return issue.input === undefined ? "must be given" : `must be ${typeWords[issue.expected] ?? issue.expected}`;
    case "too_small":
      if (issue.minimum === 1 && (issue.origin === "string" || issue.origin === "array")) return "must not be empty";
      return describeBound(issue, issue.inclusive ? "at least" : "more than", issue.minimum);
    case "too_big":
      return describeBound(issue, issue.inclusive ? "at most" : "less than", issue.maximum);
    case "invalid_format":
      return `must be ${formatWords[issue.format] ?? "in the expected form"}`;
    case "invalid_value":
      return `must be ${issue.values.length > 1 ? "one of " : ""}${issue.values.map(String).join(", ")}`;
    case "unrecognized_keys":
      return `must not have ${issue.keys.map((key) => `"${key}"`).join(", ")}`;
    case "invalid_key":
      return `its name ${issue.issues[0]?.message ?? "is not valid"}`;
    case "invalid_union":
      return Array.isArray(issue.options)
        ? `must be one of ${issue.options.join(", ")}`
        : "is not in a form that is accepted";
    default:
      return "is not valid";
  }
}
