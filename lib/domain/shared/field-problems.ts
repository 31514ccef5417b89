import type { FieldProblem } from "@/lib/contract/shared/answers";

/** Makes "Must not be empty." of "must not be empty". */
export function asSentence(words: string): string {
  return `${words.charAt(0).toUpperCase()}${words.slice(1)}${/[.!?]$/.test(words) ? "" : "."}`;
}

/** Reads a message such as "name: must not be empty; role: must be given". Any other message has no problems in it. */
export function problemsIn(message: string): FieldProblem[] {
  const parts = message.split(/; (?=[a-z][\w.]*: )/).map((part) => /^([a-z][\w.]*): (.+)$/s.exec(part));
  if (parts.includes(null)) return [];
  return parts.map((part) => {
    const [, path = "", problem = ""] = part ?? [];
    return { path: path === "body" ? "" : path, message: asSentence(problem) };
  });
}

/** Makes "alert kinds" of "alertKinds", and "blackouts (number 2)" of "blackouts.1". */
function nameField(path: string): string {
  const nameOf = (part: string) =>
    /^\d+$/.test(part)
      ? `(number ${Number(part) + 1})`
      : part.replace(/Ms$/, "").replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
  return path.split(".").map(nameOf).join(" ") || "the request";
}

/** For problems that are shown away from their fields. A message that has no subject of its own gets the field's name. */
export function describeProblems(problems: FieldProblem[]): string {
  const sentences = problems.map(({ path, message }) =>
    /^(Must|Is|Has) /.test(message)
      ? asSentence(`${nameField(path)} ${message.charAt(0).toLowerCase()}${message.slice(1)}`)
      : message,
  );
  return [...new Set(sentences)].join(" ");
}

/** A refusal in words for a person. Its own `message` is for a programmer, and names fields as the API does. */
export function describeRefusal({ message, fields }: { message: string; fields?: FieldProblem[] | undefined }): string {
  return fields?.length ? describeProblems(fields) : message;
}
