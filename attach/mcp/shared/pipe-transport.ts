import { Readable, Writable } from "node:stream";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { prepareLines } from "./incoming";
import { restoreLargeNumbers } from "./large-numbers";
import { gatewayLimits } from "./limits";

/** Messages on a pair of pipes, which look alike from both ends. What is unread queues in `output`. */
export function pipeTransport(input: Readable, output: Writable): StdioServerTransport {
  const outgoing = new Writable({
    decodeStrings: false,
    highWaterMark: Number.MAX_SAFE_INTEGER,
    write(json: string, _encoding, done) {
      output.write(restoreLargeNumbers(json));
      done();
    },
  });
  return new StdioServerTransport(Readable.from(prepareLines(input)), outgoing, {
    maxBufferSize: gatewayLimits.messageBytes,
  });
}
