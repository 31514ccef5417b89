/** Tool calls that the gateway refuses before it asks the gate, because the server might read them otherwise. */
import { INVALID_PARAMS, METHOD_NOT_FOUND } from "@modelcontextprotocol/server";
import { type Answer, errorAnswer, type Question } from "@/attach/mcp/shared/messages";
import { limits } from "@/sdk/src/protocol";

/** Some servers match names without regard to case, as Go's JSON decoder does. Upper case also folds the long s. */
const fold = (name: string): string => name.trim().toUpperCase();

export function isToolCall({ method }: Question): boolean {
  return fold(method) === "TOOLS/CALL";
}

export function refusalOfMalformed({ method, params = {} }: Question): Answer | undefined {
  const { name } = params;
  if (method !== "tools/call") return errorAnswer(METHOD_NOT_FOUND, "Method not found");
  if (typeof name !== "string" || name === "" || name.length > limits.textLength)
    return errorAnswer(INVALID_PARAMS, `params.name must be a tool's name, of ${limits.textLength} characters at most`);
  for (const field of ["name", "arguments"]) {
    if (Object.keys(params).some((key) => key !== field && fold(key) === fold(field)))
      return errorAnswer(INVALID_PARAMS, `params.${field} must be spelt so, and given once`);
  }
  return undefined;
}
