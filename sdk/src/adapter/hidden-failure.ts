/**
 * A framework may turn a tool's error into text before the adapter sees it. The operation is then journalled as
 * failed, with that text inside its error, so that the server judges the real error and the model still gets the text.
 */

import { RESULT_IN_ERROR } from "../execution/failure.ts";
import { markOf, notPerformed } from "../support/errors.ts";
import { messageOf } from "../support/text.ts";

export interface HiddenFailure {
  error: unknown;
}

export function errorCarrying(result: unknown, { error }: HiddenFailure): Error {
  const carrier = Object.assign(new Error(messageOf(error), { cause: error }), { [RESULT_IN_ERROR]: result });
  return markOf(error) === "notPerformed" ? notPerformed(carrier) : carrier;
}

/** Gives the result that the error carries, and throws any other error again. */
export function carriedResult(error: unknown): unknown {
  if (RESULT_IN_ERROR in Object(error)) return Reflect.get(Object(error), RESULT_IN_ERROR);
  throw error;
}
