import { promiseHooks } from "node:v8";
import { ToolTimeoutError } from "@openai/agents";
import type { HiddenFailure } from "../adapter/hidden-failure.ts";

/**
 * Finds the error that a function tool hides. The SDK's `tool()` catches what `execute` throws, gives the model a fixed
 * text, and has no hook that shows the error. But the last thing that its `invoke` does before it returns is to put a
 * `catch` on the promise of the tool's work, and V8 tells us which promise that is.
 */
export class ToolFailureWatch {
  #failure: HiddenFailure | undefined;
  readonly #signal: AbortSignal | undefined;

  /** `signal` is the SDK's own for this call. */
  constructor(signal: AbortSignal | undefined) {
    this.#signal = signal;
  }

  /** After the tool's own `timeoutMs` the model is told that it timed out, whatever the tool goes on to return. */
  get failure(): HiddenFailure | undefined {
    const reason: unknown = this.#signal?.reason;
    return this.#failure ?? (reason instanceof ToolTimeoutError ? { error: reason } : undefined);
  }

  async during<Output>(invoke: () => Promise<Output>): Promise<Output> {
    let caught: Promise<unknown> | undefined;
    const stopWatching = promiseHooks.onInit((_promise, parent) => {
      caught = parent ?? caught;
    });
    let output: Promise<Output>;
    try {
      output = invoke();
    } finally {
      stopWatching();
    }
    caught?.catch((error: unknown) => {
      this.#failure = { error };
    });
    return output;
  }
}
