import {
  getCheckpoint,
  getCheckpointInput,
  listCheckpoints,
  listCheckpointsInput,
} from "@/lib/services/engine/run-parts/checkpoints";
import { listLeases } from "@/lib/services/engine/run-parts/leases";
import { getOperation, getOperationInput } from "@/lib/services/engine/run-parts/operations";
import { getPause, getPauseInput, listPauses, listPausesInput } from "@/lib/services/engine/run-parts/pauses";
import { listStrayWrites, listStrayWritesInput } from "@/lib/services/engine/run-parts/stray-writes";
import { runInput } from "@/lib/services/engine/runs/read";
import { getRecovery } from "@/lib/services/engine/runs/recovery";
import { pageOf } from "@/server/api/answers/common";
import {
  checkpoint,
  checkpointDetail,
  lease,
  operation,
  pauseDetail,
  recovery,
  strayWrite,
} from "@/server/api/answers/run-parts";
import { route } from "@/server/api/shared/route";
import { createRouter } from "@/server/api/shared/router";

export const runPartRoutes = createRouter();

route(
  runPartRoutes,
  {
    method: "get",
    path: "/runs/{runId}/checkpoints",
    summary: "List checkpoints, newest first",
    input: listCheckpointsInput,
    answer: pageOf(checkpoint),
  },
  listCheckpoints,
);
route(
  runPartRoutes,
  {
    method: "get",
    path: "/runs/{runId}/checkpoints/{number}",
    summary: "Get a checkpoint's state, and how it differs from the one before",
    input: getCheckpointInput,
    answer: checkpointDetail,
  },
  getCheckpoint,
);
route(
  runPartRoutes,
  {
    method: "get",
    path: "/runs/{runId}/pauses",
    summary: "List pauses, newest first",
    input: listPausesInput,
    answer: pageOf(pauseDetail),
  },
  listPauses,
);
route(
  runPartRoutes,
  {
    method: "get",
    path: "/runs/{runId}/pauses/{pauseId}",
    summary: "Get a pause",
    input: getPauseInput,
    answer: pauseDetail,
  },
  getPause,
);
route(
  runPartRoutes,
  {
    method: "get",
    path: "/runs/{runId}/leases",
    summary: "List the run's leases, and the last five that it released",
    input: runInput,
    answer: pageOf(lease),
  },
  listLeases,
);
route(
  runPartRoutes,
  {
    method: "get",
    path: "/runs/{runId}/stray-writes",
    summary: "List leaks and untracked writes, newest first",
    input: listStrayWritesInput,
    answer: pageOf(strayWrite),
  },
  listStrayWrites,
);
route(
  runPartRoutes,
  {
    method: "get",
    path: "/runs/{runId}/operations/{operationId}",
    summary: "Get a call, effect or wait, with its result",
    input: getOperationInput,
    answer: operation,
  },
  getOperation,
);
route(
  runPartRoutes,
  {
    method: "get",
    path: "/runs/{runId}/recovery",
    summary: "Say what the run would go on from, and whether a worker can load it",
    input: runInput,
    answer: recovery,
  },
  getRecovery,
);
