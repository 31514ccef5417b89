import { unavailabilityOf, unavailabilityWords } from "@/db/errors";
import type { FieldProblem } from "@/lib/contract/shared/answers";
import { problemsIn } from "@/lib/domain/shared/field-problems";

export const statusOfError = {
  invalid_input: 400,
  unsupported_protocol: 400,
  unauthenticated: 401,
  forbidden: 403,
  not_found: 404,
  wrong_state: 409,
  conflict: 409,
  held: 409,
  too_large: 413,
  idempotency_mismatch: 422,
  rate_limited: 429,
} as const;

export type ServiceErrorCode = keyof typeof statusOfError;

/**
 * A refusal whose message is fit to show to the caller. Begin the message with a field's path, as in
 * "endsAt: must be in the future", and a form shows the rest beside that field.
 */
export class ServiceError extends Error {
  override readonly name = "ServiceError";

  constructor(
    readonly code: ServiceErrorCode,
    message: string,
    readonly fields: FieldProblem[] = problemsIn(message),
  ) {
    super(message);
  }
}

/** Next holds its own copy of this module, so `instanceof` would miss errors thrown by the other copy. */
export function isServiceError(error: unknown): error is ServiceError {
  return error instanceof Error && error.name === "ServiceError";
}

/** What to tell the caller, if the error says that the database cannot take work for now. */
export function describeUnavailability(error: unknown): string | undefined {
  const cause = unavailabilityOf(error);
  return cause && unavailabilityWords[cause];
}
