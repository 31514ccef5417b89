import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { isJsonContentType } from "@modelcontextprotocol/server";
import { prepareLines, prepareMessage } from "@/attach/mcp/shared/incoming";
import { restoreLargeNumbers } from "@/attach/mcp/shared/large-numbers";
import { gatewayLimits } from "@/attach/mcp/shared/limits";

/** Fails once one message, which a blank line ends, is past the limit. */
async function* bounded(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  let bytes = 0;
  for await (const chunk of chunks) {
    const view = Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length);
    bytes = view.includes("\n\n") || view.includes("\n\r\n") ? 0 : bytes + chunk.length;
    if (bytes > gatewayLimits.messageBytes) throw new Error(`a message is over ${gatewayLimits.messageBytes} bytes`);
    yield chunk;
  }
}

/** The `fetch` of the SDK's transport. It bounds and prepares the server's messages before the SDK reads them. */
export async function fetchMessages(url: string | URL, init?: RequestInit): Promise<Response> {
  const body = typeof init?.body === "string" ? restoreLargeNumbers(init.body) : init?.body;
  const response = await fetch(url, { ...init, body });
  if (!response.body) return response;
  const chunks = bounded(response.body as unknown as AsyncIterable<Uint8Array>);
  if (isJsonContentType(response.headers.get("content-type")))
    return new Response(prepareMessage(await text(chunks)), response);
  return new Response(Readable.toWeb(Readable.from(prepareLines(chunks, "data:"))) as ReadableStream, response);
}
