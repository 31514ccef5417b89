/** How a function agent's requests fail when it unwinds, so that the error gets through clients and frameworks. */
import { type CurrentStep, currentScope } from "../execution/scope.ts";
import type { Delivery } from "./delivery.ts";
import type { ReadRequest } from "./request.ts";

/** The steps in which a request has failed with the pause error. */
const told = new WeakSet<CurrentStep>();

/**
 * A framework catches the pause in a tool, and asks the model what to do about that error. If that request never
 * settled, the agent's `finally` blocks would not run, so it fails too. Only one does: a loop that catches every error
 * must not race through the rest of its work as though it had all failed.
 */
export function followsPausedTool(step: CurrentStep): boolean {
  return currentScope()?.watch.isUnwinding === true && !told.has(step);
}

/**
 * The OpenAI and Anthropic clients retry after any failed `fetch`, and that retry would never settle. They do pass on an
 * error from the body. Their requests, which this header marks, therefore get a response whose body fails.
 */
export function passOnPause(step: CurrentStep, delivery: Delivery, { headers }: ReadRequest, pause: unknown): void {
  told.add(step);
  if (!delivery.opened && headers.has("x-stainless-retry-count")) {
    delivery.open({ status: 200, statusText: "OK", headers: [["content-type", "application/json"]] }, true);
  }
  delivery.fail(pause);
}
