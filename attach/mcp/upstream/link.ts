import type { JSONRPCErrorResponse, JSONRPCMessage, RequestId } from "@modelcontextprotocol/server";

/** A connection to the MCP server behind the gateway. */
export interface Link {
  readonly isHttp: boolean;
  /** Rejects with an UpstreamError if the message was not delivered, or if no response to it can come any more. */
  send(message: JSONRPCMessage, options?: { signal?: AbortSignal; headers?: Record<string, string> }): Promise<void>;
  close(): Promise<void>;
}

export interface LinkEvents {
  /** `streamOf` is the request on whose HTTP stream the message came. */
  onMessage(message: JSONRPCMessage, streamOf?: RequestId): void;
  onLost(reason: string): void;
}

export type OpenLink = (events: LinkEvents) => Link;

export class UpstreamError extends Error {
  /** False only if it is certain that the server did not act on the request. */
  readonly mayHaveActed: boolean;
  /** What the server said, if it put a JSON-RPC error in an HTTP error. */
  readonly said: JSONRPCErrorResponse["error"] | undefined;

  constructor(message: string, { mayHaveActed, said }: { mayHaveActed: boolean; said?: UpstreamError["said"] }) {
    super(message);
    this.mayHaveActed = mayHaveActed;
    this.said = said;
  }
}
