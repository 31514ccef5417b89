import { useQuery } from "@tanstack/react-query";
import type { RunSituation } from "@/lib/domain/engine/ways/run-ways";
import type { RunSummary } from "@/sdk/src/protocol";
import { recoveryQuery } from "./queries";

/**
 * The run with the further facts that decide its ways on. Undefined while those load, so that a page does not offer a
 * command and then take it back. If they cannot be fetched, it is the run alone.
 */
export function useSituation(run: RunSummary): RunSituation | undefined {
  const enabled = run.status === "blocked" || run.status === "failed" || run.holdIds.length > 0;
  const { data, isPending } = useQuery({ ...recoveryQuery(run.id), enabled });
  if (!enabled) return run;
  return isPending ? undefined : { ...run, ...data };
}
