/** Prepares what arrives for the SDK's transports. They drop a message with a stray field, which leaves its sender waiting. */
import { INTERNAL_ERROR, isJSONRPCResponse } from "@modelcontextprotocol/server";
import { markLargeNumbers } from "./large-numbers";
import { gatewayLimits } from "./limits";
import { errorAnswer, fieldsOf } from "./messages";

export const UNREADABLE = "The answer to this request was not valid JSON-RPC.";

function tidy(message: unknown): unknown {
  const { jsonrpc, id, method, params, result, error } = fieldsOf(message);
  if (jsonrpc !== "2.0") return message;
  // Some libraries write null for each field that a message does not have.
  if (typeof method === "string") return { jsonrpc, id, method, params: params ?? undefined };
  if (result === undefined && error === undefined) return message;
  const response = error ? { jsonrpc, id, error } : { jsonrpc, id, result };
  const isUnreadable = id !== undefined && id !== null && !isJSONRPCResponse(response);
  return isUnreadable ? { jsonrpc, id, ...errorAnswer(INTERNAL_ERROR, UNREADABLE) } : response;
}

/** Text that is not JSON is left for the transport to deal with. */
export function prepareMessage(json: string): string {
  try {
    const parsed: unknown = JSON.parse(markLargeNumbers(json));
    return JSON.stringify(Array.isArray(parsed) ? parsed.map(tidy) : tidy(parsed));
  } catch {
    return json;
  }
}

/** Prepares each line that begins with `prefix`, and passes the others on. */
export async function* prepareLines(chunks: AsyncIterable<Uint8Array>, prefix = ""): AsyncGenerator<Buffer> {
  const decoder = new TextDecoder();
  const prepare = (line: string) =>
    line.startsWith(prefix) ? prefix + prepareMessage(line.slice(prefix.length)) : line;
  let begun = "";
  for await (const chunk of chunks) {
    const lines = decoder.decode(chunk, { stream: true }).split("\n");
    lines[0] = begun + lines[0];
    begun = lines.pop() as string;
    for (const line of lines) yield Buffer.from(`${prepare(line)}\n`);
    if (begun.length > gatewayLimits.messageBytes)
      throw new Error(`A message is over ${gatewayLimits.messageBytes} bytes.`);
  }
  if (begun) yield Buffer.from(begun);
}
