import { z } from "zod";
import {
  answerRestoreCheck,
  fetchRestoreCheck,
  restoreAnswerInput,
  restoreCheckInput,
} from "@/lib/services/assurance/drills/dry-resume-checks";
import { fetchAssignment, fetchAssignmentInput } from "@/lib/services/engine/dispatch/assignments";
import { connectWorker } from "@/lib/services/engine/dispatch/connections";
import { workerStreamInput } from "@/lib/services/engine/dispatch/signals";
import { commitBatch, commitBatchInput } from "@/lib/services/engine/workers/commit-batch";
import { leave, leaveInput } from "@/lib/services/engine/workers/depart";
import { heartbeat, heartbeatInput } from "@/lib/services/engine/workers/heartbeat";
import { registerWorker } from "@/lib/services/engine/workers/register";
import { registration } from "@/lib/services/engine/workers/schemas";
import {
  assignment,
  batchAnswer,
  connection,
  heartbeatAnswer,
  restoreCheck,
  workerMessage,
} from "@/server/api/answers/worker-protocol";
import { route, streamRoute } from "@/server/api/shared/route";
import { createRouter } from "@/server/api/shared/router";
import { openEventStream } from "@/server/api/streams/event-stream";

export const workerProtocolRoutes = createRouter();

route(
  workerProtocolRoutes,
  {
    method: "post",
    path: "/workers",
    summary: "Register a worker, or connect it again",
    input: registration,
    answer: connection,
  },
  registerWorker,
);
streamRoute(
  workerProtocolRoutes,
  {
    path: "/workers/{workerId}/stream",
    summary: "Receive assignments and signals",
    input: workerStreamInput,
    answer: workerMessage,
  },
  async (c, input) => (await connectWorker(c.var.caller, input, () => openEventStream(c))).response,
);
route(
  workerProtocolRoutes,
  {
    method: "post",
    path: "/workers/{workerId}/heartbeat",
    summary: "Stay connected",
    input: heartbeatInput,
    answer: heartbeatAnswer,
  },
  heartbeat,
);
route(
  workerProtocolRoutes,
  {
    method: "post",
    path: "/workers/{workerId}/batch",
    summary: "Commit runs' items",
    input: commitBatchInput,
    answer: batchAnswer,
  },
  commitBatch,
);
route(
  workerProtocolRoutes,
  {
    method: "get",
    path: "/workers/{workerId}/runs/{runId}",
    summary: "Fetch a large assignment",
    input: fetchAssignmentInput,
    answer: assignment,
  },
  fetchAssignment,
);
route(
  workerProtocolRoutes,
  {
    method: "post",
    path: "/workers/{workerId}/leave",
    summary: "Disconnect for good",
    input: leaveInput,
    answer: z.object({}),
  },
  leave,
);
route(
  workerProtocolRoutes,
  {
    method: "get",
    path: "/workers/{workerId}/restore-checks/{checkId}",
    summary: "Fetch a state that a restore drill wants loaded",
    input: restoreCheckInput,
    answer: restoreCheck,
  },
  fetchRestoreCheck,
);
route(
  workerProtocolRoutes,
  {
    method: "post",
    path: "/workers/{workerId}/restore-checks/{checkId}",
    summary: "Say whether that state loaded",
    input: restoreAnswerInput,
    answer: z.object({}),
  },
  answerRestoreCheck,
);
