import { AsyncLocalStorage } from "node:async_hooks";

export interface ToolCall {
  runId: string;
  isDrill: boolean;
  /** The same each time this call is attempted. A read-only tool has none. */
  idempotencyKey: string | undefined;
}

export const toolCalls = new AsyncLocalStorage<ToolCall>();

/** Inside a tool that a Pausepoint run is calling, says which call it is. Anywhere else, `undefined`. */
export function currentToolCall(): ToolCall | undefined {
  return toolCalls.getStore();
}
