/** From revision 2026-07-28 on, a tool's schema may ask that some arguments be repeated in HTTP headers. */
import { withoutMarks } from "@/attach/mcp/shared/large-numbers";
import { fieldsOf } from "@/attach/mcp/shared/messages";

const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const PLAIN = /^[!-~]([\t -~]*[!-~])?$/;

function encode(text: string): string {
  const looksEncoded = text.startsWith("=?base64?") && text.endsWith("?=");
  return PLAIN.test(text) && !looksEncoded ? text : `=?base64?${Buffer.from(text).toString("base64")}?=`;
}

export function paramHeaders(schema: unknown, value: unknown): Record<string, string> {
  const { properties, "x-mcp-header": name } = fieldsOf(schema);
  if (value === undefined || value === null) return {};
  if (typeof value !== "object")
    return typeof name === "string" && HEADER_NAME.test(name)
      ? { [`Mcp-Param-${name}`]: encode(String(withoutMarks(value))) }
      : {};
  const nested = Object.entries(fieldsOf(properties)).map(([key, inner]) => paramHeaders(inner, fieldsOf(value)[key]));
  return Object.assign({}, ...nested);
}
