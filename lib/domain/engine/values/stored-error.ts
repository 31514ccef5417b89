/** An operation's stored error as a person reads it, whichever SDK stored it. */
import { describeError, type Json } from "@/sdk/src/protocol";
import { fieldsOf, inOneLine } from "./readable";
import { show } from "./shown";

export interface ReadableError {
  summary: string;
  stack: string | undefined;
  /** Its own properties, such as a status. */
  properties: Record<string, Json>;
  related: { relation: string; error: Json }[];
}

const textOf = (value: Json): string => (typeof value === "string" ? value : inOneLine(value));

/** Undefined if the value does not have an error's form, as when all of it is withheld. */
export function readError(value: Json): ReadableError | undefined {
  const { name, message, stack, $cause, $context, $errors, $python, $class: _, ...own } = fieldsOf(value) ?? {};
  if (name === undefined || message === undefined) return undefined;
  const { attributes, http } = fieldsOf($python) ?? {};
  const related = [
    ...(Array.isArray($errors) ? $errors : []).map((error) => ({ relation: "Includes", error })),
    ...($cause ? [{ relation: "Caused by", error: $cause }] : []),
    // Like Python's own traceback, this leaves out the context of an error that has a cause.
    ...($context && !$cause ? [{ relation: "While handling", error: $context }] : []),
  ];
  return {
    summary: describeError({ name: textOf(name), message: textOf(message) }),
    stack: stack ? textOf(stack) : undefined,
    properties: { ...fieldsOf(attributes), ...fieldsOf(http), ...own },
    related: related.filter(({ error }) => show(error).kind !== "literal"),
  };
}

export function errorInOneLine(value: Json): string {
  return readError(value)?.summary ?? inOneLine(value);
}
