import { ServiceError } from "@/lib/services/shared/errors";

export function requireFuture(time: number | null | undefined, now: number): void {
  if (typeof time === "number" && time <= now) throw new ServiceError("invalid_input", "endsAt: must be in the future");
}
