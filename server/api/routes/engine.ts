import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { packageRoot } from "@/lib/package-root";
import { configureAgent } from "@/lib/services/engine/agents/configure";
import { configureFleet, getFleet } from "@/lib/services/engine/agents/fleet-settings";
import { getAgent, listAgents } from "@/lib/services/engine/agents/read";
import { getFleetSummary } from "@/lib/services/engine/dashboard/fleet";
import { getHoldProgress } from "@/lib/services/engine/dashboard/hold-progress";
import { getOverview } from "@/lib/services/engine/dashboard/overview";
import { previewResume } from "@/lib/services/engine/dashboard/resume-preview";
import { fetchAssignment } from "@/lib/services/engine/dispatch/assignments";
import { connectWorker } from "@/lib/services/engine/dispatch/connections";
import { rejectEffect, resolveEffect } from "@/lib/services/engine/effects/decide";
import { listEffectNames } from "@/lib/services/engine/effects/names";
import { listEffects } from "@/lib/services/engine/effects/read";
import { listEvents } from "@/lib/services/engine/events/list";
import { amendHold } from "@/lib/services/engine/holds/amend";
import { placeHold } from "@/lib/services/engine/holds/place";
import { getHold, listHolds } from "@/lib/services/engine/holds/read";
import { releaseHold } from "@/lib/services/engine/holds/release";
import { listMessages } from "@/lib/services/engine/messages/read";
import { sendMessage } from "@/lib/services/engine/messages/send";
import { skipMessage } from "@/lib/services/engine/messages/skip";
import { createRule, deleteRule, editRule } from "@/lib/services/engine/rules/change";
import { listPrices, removePrice, setPrice } from "@/lib/services/engine/rules/prices";
import { getRule, listRules, listTrips } from "@/lib/services/engine/rules/read";
import { resumeTrip } from "@/lib/services/engine/rules/resume-trip";
import { tryRule } from "@/lib/services/engine/rules/try";
import { getCheckpoint, listCheckpoints } from "@/lib/services/engine/run-parts/checkpoints";
import { listLeases } from "@/lib/services/engine/run-parts/leases";
import { getOperation } from "@/lib/services/engine/run-parts/operations";
import { getPause, listPauses } from "@/lib/services/engine/run-parts/pauses";
import { listStrayWrites } from "@/lib/services/engine/run-parts/stray-writes";
import { abortEffects } from "@/lib/services/engine/runs/abort";
import { acceptRestore } from "@/lib/services/engine/runs/accept-restore";
import { advanceRun } from "@/lib/services/engine/runs/advance";
import { eraseRun } from "@/lib/services/engine/runs/erase";
import { killRun, killRuns } from "@/lib/services/engine/runs/kill";
import { getRun, listRuns } from "@/lib/services/engine/runs/read";
import { getRecovery } from "@/lib/services/engine/runs/recovery";
import { resumeRuns } from "@/lib/services/engine/runs/resume";
import { retryRun } from "@/lib/services/engine/runs/retry";
import { previewRewind, rewindRun } from "@/lib/services/engine/runs/rewind";
import { startRun } from "@/lib/services/engine/runs/start";
import { askGate } from "@/lib/services/engine/sessions/ask";
import { checkAttach, endSession, openSession } from "@/lib/services/engine/sessions/open";
import { getSession } from "@/lib/services/engine/sessions/read";
import { recordSessionCall } from "@/lib/services/engine/sessions/record-call";
import { endSessionEffect, extendSessionEffect } from "@/lib/services/engine/sessions/report";
import { getStory } from "@/lib/services/engine/story/read";
import { getStreamPage } from "@/lib/services/engine/streams/latest";
import { getActivity } from "@/lib/services/engine/timeline/activity";
import { findActivity } from "@/lib/services/engine/timeline/find-activity";
import { getTimelineOutline } from "@/lib/services/engine/timeline/outline";
import { getTimelineWindow } from "@/lib/services/engine/timeline/window";
import { getRunUsage, getUsage, listToolNames } from "@/lib/services/engine/usage/read";
import { commitBatch } from "@/lib/services/engine/workers/commit-batch";
import { leave } from "@/lib/services/engine/workers/depart";
import { drainWorker } from "@/lib/services/engine/workers/drain";
import { heartbeat } from "@/lib/services/engine/workers/heartbeat";
import { listWorkers } from "@/lib/services/engine/workers/list";
import { registerWorker } from "@/lib/services/engine/workers/register";
import { ServiceError } from "@/lib/services/shared/errors";
import type { Handlers } from "@/server/api/shared/handlers";
import { openEventStream } from "@/server/api/streams/event-stream";
import { streamEvents } from "@/server/api/streams/events";
import { streamLive } from "@/server/api/streams/live";
import { streamRun } from "@/server/api/streams/run";

function readTarball(name: string) {
  return readFile(join(packageRoot, `dist/${name}`)).catch(() => {
    throw new ServiceError("not_found", `${name} has not been packed. Run \`npm run build\` on the server.`);
  });
}

export const engineHandlers = {
  getOverview,
  getFleetSummary,
  getHoldProgress,
  previewResume,

  listEffectNames,
  listEffects,
  resolveEffect,
  rejectEffect,

  streamEvents,
  streamLive,
  streamRun,
  getStreamPage,
  listRunEvents: listEvents,
  listHoldEvents: listEvents,

  listAgents,
  getAgent,
  configureAgent,
  listWorkers,
  drainWorker,
  getFleet,
  configureFleet,
  downloadSdk: () => readTarball("pausepoint-sdk.tgz"),
  downloadPythonSdk: () => readTarball("pausepoint-python.tar.gz"),
  downloadAttach: () => readTarball("pausepoint-attach.tgz"),

  placeHold,
  listHolds,
  getHold,
  amendHold,
  releaseHold,

  listRules,
  createRule,
  tryRule,
  getRule,
  editRule,
  deleteRule,
  listTrips,
  resumeTrip,
  getUsage,
  listToolNames,
  getRunUsage,
  listPrices,
  setPrice,
  removePrice,

  sendMessage,
  listMessages,
  skipMessage,

  listPauses,
  getPause,

  listCheckpoints,
  getCheckpoint,
  listLeases,
  listStrayWrites,
  getOperation,
  getStory,
  getRecovery,
  getTimelineOutline,
  getTimelineWindow,
  getActivity,
  findActivity,

  startRun,
  listRuns,
  getRun,
  killRun,
  killRuns,
  resumeRuns,
  abortEffects,
  retryRun,
  advanceRun,
  previewRewind,
  rewindRun,
  eraseRun,
  acceptRestore,

  checkAttach,
  openSession,
  getSession,
  askGate,
  extendSessionEffect,
  endSessionEffect,
  recordSessionCall,
  endSession,

  registerWorker,
  connectWorker: async (c, input) => (await connectWorker(c.var.caller, input, () => openEventStream(c))).response,
  heartbeat,
  commitBatch,
  fetchAssignment,
  leave,
} satisfies Partial<Handlers>;
