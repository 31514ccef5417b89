import { final, PausepointError } from "../support/errors.ts";
import { isError } from "../support/text.ts";

/** For what a run meets that an adapter cannot do as the framework would. It fails the run, with no further attempt. */
export function refusal(message: string): Error {
  return final(new PausepointError("unsupported_feature", message));
}

/** Also true of one that has been through the journal. */
export function isRefusal(error: unknown): error is Error {
  return isError(error) && error.name === "PausepointError" && Reflect.get(error, "code") === "unsupported_feature";
}
