import { unclaimedResumesJob } from "@/lib/services/assurance/trust/unclaimed-resumes";
import { forgetSignalsOfDeparted } from "@/lib/services/engine/dispatch/signals";
import { releaseDueHolds } from "@/lib/services/engine/holds/release-due";
import { syncHolds } from "@/lib/services/engine/holds/sync";
import { checkVersions } from "@/lib/services/engine/runs/check-versions";
import { keepLeases } from "@/lib/services/engine/runs/keep-leases";
import { settleDueRunsJob } from "@/lib/services/engine/runs/settle-due";
import { lostWorkersJob } from "@/lib/services/engine/workers/depart";
import { forgetOldCommands } from "@/lib/services/shared/command";
import { deliverSignals, endDeadStreams, handOutRuns } from "@/server/api/streams/workers";
import type { Job } from "@/server/shared/run-job";

/** With no notice at all, a pause is late by this much: well inside the signal's share of the budget. */
const POLL_MS = 200;
const HOUR_MS = 3_600_000;

const FIRST_RETRY_MS = 4;
let shortClaims = 0;

/** A transaction that locks a ready run and changes nothing wakes nobody, so a short claim is soon tried again. */
const handOutJob: Job = {
  name: "hand out runs",
  everyMs: POLL_MS,
  wakeOn: "workers",
  async run(services) {
    shortClaims = (await handOutRuns(services)) ? shortClaims + 1 : 0;
    handOutJob.everyMs = shortClaims > 0 ? Math.min(FIRST_RETRY_MS * shortClaims, POLL_MS) : POLL_MS;
  },
};

/** Every replica runs all of these. Each takes its own locks, so none needs a leader. */
export const engineJobs: Job[] = [
  { name: "deliver signals", everyMs: POLL_MS, wakeOn: "workers", run: deliverSignals },
  handOutJob,
  { name: "end dead streams", everyMs: 1000, run: endDeadStreams },
  { name: "sync holds", everyMs: 500, wakeOn: "runs", run: syncHolds },
  { name: "release due holds", everyMs: POLL_MS, wakeOn: "runs", run: releaseDueHolds },
  settleDueRunsJob(POLL_MS),
  { name: "keep leases", everyMs: POLL_MS, wakeOn: "runs", run: keepLeases },
  { name: "check versions", everyMs: 500, run: checkVersions },
  lostWorkersJob(),
  unclaimedResumesJob(),
  { name: "forget old commands", everyMs: HOUR_MS, run: forgetOldCommands },
  { name: "forget dead signals", everyMs: HOUR_MS, run: forgetSignalsOfDeparted },
];
