import { z } from "zod";
import { listMessages, listMessagesInput } from "@/lib/services/engine/messages/read";
import { sendMessage, sendMessageInput } from "@/lib/services/engine/messages/send";
import { skipMessage, skipMessageInput } from "@/lib/services/engine/messages/skip";
import { abortEffects, abortEffectsInput } from "@/lib/services/engine/runs/abort";
import { advanceRun } from "@/lib/services/engine/runs/advance";
import { killRun, killRunInput, killRuns, killRunsInput } from "@/lib/services/engine/runs/kill";
import { getRun, listRuns, listRunsInput, runInput } from "@/lib/services/engine/runs/read";
import { resumeRuns, resumeRunsInput } from "@/lib/services/engine/runs/resume";
import { retryRun, retryRunInput } from "@/lib/services/engine/runs/retry";
import { previewRewind, previewRewindInput, rewindRun, rewindRunInput } from "@/lib/services/engine/runs/rewind";
import { startRun, startRunInput } from "@/lib/services/engine/runs/start";
import { count, pageOf } from "@/server/api/answers/common";
import { effect, message, run, runSummary } from "@/server/api/answers/runs";
import { route } from "@/server/api/shared/route";
import { createRouter } from "@/server/api/shared/router";

export const runRoutes = createRouter();

route(
  runRoutes,
  { method: "post", path: "/runs", summary: "Start a run", input: startRunInput, answer: run, status: 201 },
  startRun,
);
route(
  runRoutes,
  {
    method: "get",
    path: "/runs",
    summary: "List runs, newest first",
    input: listRunsInput,
    answer: pageOf(runSummary),
  },
  listRuns,
);
route(
  runRoutes,
  {
    method: "post",
    path: "/runs/kill",
    summary: "Kill several runs",
    input: killRunsInput,
    answer: z.object({ killed: count }),
  },
  killRuns,
);
route(
  runRoutes,
  {
    method: "post",
    path: "/runs/resume",
    summary: "Let runs out of holds",
    input: resumeRunsInput,
    answer: z.object({ released: count }),
  },
  resumeRuns,
);
route(
  runRoutes,
  {
    method: "post",
    path: "/runs/abort-effects",
    summary: "Abort the effects that pausing runs wait on",
    input: abortEffectsInput,
    answer: z.object({ aborted: count }),
  },
  abortEffects,
);
route(runRoutes, { method: "get", path: "/runs/{runId}", summary: "Get a run", input: runInput, answer: run }, getRun);
route(
  runRoutes,
  {
    method: "post",
    path: "/runs/{runId}/kill",
    summary: "Kill a run and its descendants",
    input: killRunInput,
    answer: run,
  },
  killRun,
);
route(
  runRoutes,
  {
    method: "post",
    path: "/runs/{runId}/retry",
    summary: "Retry a failed or blocked run",
    input: retryRunInput,
    answer: run,
  },
  retryRun,
);
route(
  runRoutes,
  {
    method: "post",
    path: "/runs/{runId}/advance",
    summary: "Let a paused run go as far as its next effect",
    input: runInput,
    answer: run,
  },
  advanceRun,
);
route(
  runRoutes,
  {
    method: "get",
    path: "/runs/{runId}/rewind",
    summary: "List the effects that going back would repeat",
    input: previewRewindInput,
    answer: z.object({ effects: z.array(effect), total: count }),
  },
  previewRewind,
);
route(
  runRoutes,
  {
    method: "post",
    path: "/runs/{runId}/rewind",
    summary: "Go back to a checkpoint",
    input: rewindRunInput,
    answer: run,
  },
  rewindRun,
);
route(
  runRoutes,
  {
    method: "post",
    path: "/runs/{runId}/messages",
    summary: "Send a message",
    input: sendMessageInput,
    answer: message,
    status: 201,
  },
  sendMessage,
);
route(
  runRoutes,
  {
    method: "get",
    path: "/runs/{runId}/messages",
    summary: "List messages, oldest first",
    input: listMessagesInput,
    answer: pageOf(message),
  },
  listMessages,
);
route(
  runRoutes,
  {
    method: "post",
    path: "/runs/{runId}/messages/{messageId}/skip",
    summary: "Take a waiting message out of the inbox, unread",
    input: skipMessageInput,
    answer: message,
  },
  skipMessage,
);
