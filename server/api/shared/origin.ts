import { ServiceError } from "@/lib/services/shared/errors";

/** A browser attaches our cookie to other sites' requests too, so a write must show that it came from our pages. */
export function requireOwnOrigin(origins: string[], method: string, origin: string | undefined): void {
  if (method === "GET" || method === "HEAD" || origins.includes(origin ?? "")) return;
  throw new ServiceError(
    "forbidden",
    `Origin: must be ${origins[0]}. Open Pausepoint at that address, or set PAUSEPOINT_PUBLIC_URL to the one that you use.`,
  );
}
