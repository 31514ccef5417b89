import { getCheckpoint, getCheckpointInput } from "@/lib/services/checkpoints/get";
import { listCheckpoints, listCheckpointsInput } from "@/lib/services/checkpoints/list";
import { listLeases } from "@/lib/services/leases/list";
import { getOperation, getOperationInput } from "@/lib/services/operations/get";
import { getPause, getPauseInput } from "@/lib/services/pauses/get";
import { listPauses, listPausesInput } from "@/lib/services/pauses/list";
import { runInput } from "@/lib/services/runs/get";
import { getRecovery } from "@/lib/services/runs/recovery";
import { listStrayWrites, listStrayWritesInput } from "@/lib/services/stray-writes/list";
import { route } from "@/server/api/route";
import { createRouter } from "@/server/api/router";

export const runPartRoutes = createRouter();

for (const [part, summary, input, service] of [
  ["checkpoints", "List checkpoints, newest first", listCheckpointsInput, listCheckpoints],
  [
    "checkpoints/{number}",
    "Get a checkpoint's state, and how it differs from the one before",
    getCheckpointInput,
    getCheckpoint,
  ],
  ["pauses", "List pauses, newest first", listPausesInput, listPauses],
  ["pauses/{pauseId}", "Get a pause", getPauseInput, getPause],
  ["leases", "List the run's leases, and the last five that it released", runInput, listLeases],
  ["stray-writes", "List leaks and untracked writes, newest first", listStrayWritesInput, listStrayWrites],
  ["operations/{operationId}", "Get a call, effect or wait, with its result", getOperationInput, getOperation],
  ["recovery", "Say what the run would go on from, and whether a worker can load it", runInput, getRecovery],
] as const) {
  route(runPartRoutes, { method: "get", path: `/runs/{runId}/${part}`, summary, input }, service);
}
