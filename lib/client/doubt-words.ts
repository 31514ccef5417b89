import type { RunSummary } from "@/sdk/src/protocol";
import { plural } from "./format";

/** Why a paused run may not be as still as its state says. */
export function describeDoubt({ status, pause, leaks }: RunSummary): string | null {
  if (status !== "paused") return null;
  if (pause?.outcome === "worker_lost") return "Unconfirmed: its worker was lost";
  return leaks > 0 ? `${plural(leaks, "leak")} seen` : null;
}
