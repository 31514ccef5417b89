/** Tool calls that the gateway refuses before it asks the gate, because the server might read them otherwise. */
import { INVALID_PARAMS, METHOD_NOT_FOUND } from "@modelcontextprotocol/server";
import { type Answer, errorAnswer, type Question, toolError } from "@/attach/mcp/shared/messages";
import { limits } from "@/sdk/src/protocol";

/** Some servers match names without regard to case, as Go's JSON decoder does. Upper case also folds the long s. */
const fold = (name: string): string => name.trim().toUpperCase();

export function isToolCall({ method }: Question): boolean {
  return fold(method) === "TOOLS/CALL";
}

/** From here on, a number is taken to be meant as floating point. */
const LARGEST_ID = 2 ** 64;

function hasRoundedInteger(value: unknown): boolean {
  if (typeof value === "number") return Math.abs(value) > Number.MAX_SAFE_INTEGER && Math.abs(value) <= LARGEST_ID;
  return typeof value === "object" && value !== null && Object.values(value).some(hasRoundedInteger);
}

export function refusalOfMalformed(call: Question): Answer | undefined {
  const { method, params = {} } = call;
  const { name } = params;
  if (method !== "tools/call") return errorAnswer(METHOD_NOT_FOUND, "Method not found");
  if (typeof name !== "string" || name === "" || name.length > limits.textLength)
    return errorAnswer(INVALID_PARAMS, `params.name must be a tool's name, of ${limits.textLength} characters at most`);
  for (const field of ["name", "arguments"]) {
    if (Object.keys(params).some((key) => key !== field && fold(key) === fold(field)))
      return errorAnswer(INVALID_PARAMS, `params.${field} must be spelt so, and given once`);
  }
  if (!hasRoundedInteger(params.arguments)) return undefined;
  const why =
    "An argument is a whole number beyond 2^53, which the gateway cannot pass on exactly. Give it as a string.";
  return toolError(call, `"${name}" was not performed. ${why}`);
}
