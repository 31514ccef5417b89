import type { WorkerRecord } from "@/lib/domain/engine/model/records";

export function takesRuns({
  status,
  accepting,
  draining,
}: Pick<WorkerRecord, "status" | "accepting" | "draining">): boolean {
  return status === "connected" && accepting && !draining;
}
