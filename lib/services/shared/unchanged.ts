import { isSameValue } from "@/lib/domain/shared/same-value";
import { ServiceError } from "./errors";

type Values = Record<string, unknown>;

/**
 * Refuses an edit if a field no longer has the value that the caller `expected`, unless it already has the one that they
 * want. Other fields may have changed, which is how two people's edits merge. Call it with the record locked, and give
 * `stored` and `wanted` in the form that answers have.
 */
export function requireUnchanged(expected: Values | undefined, stored: Values, wanted: Values): void {
  const paths = Object.entries(expected ?? {})
    .filter(([path, value]) => !isSameValue(stored[path], value) && !isSameValue(stored[path], wanted[path]))
    .map(([path]) => path);
  if (paths.length === 0) return;
  throw new ServiceError(
    "conflict",
    paths.map((path) => `${path}: has been changed since you read it`).join("; "),
    paths.map((path) => ({ path, message: "Someone else has just changed this, so nothing was saved." })),
  );
}
