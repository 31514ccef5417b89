import type { WorkerRecord } from "./records";

export function takesRuns({
  status,
  accepting,
  draining,
}: Pick<WorkerRecord, "status" | "accepting" | "draining">): boolean {
  return status === "connected" && accepting && !draining;
}
