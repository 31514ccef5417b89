import { forgetOldCommands } from "@/lib/services/command";
import { releaseDueHolds } from "@/lib/services/holds/release-due";
import { syncHolds } from "@/lib/services/holds/sync";
import { keepLeases } from "@/lib/services/leases/keep";
import { checkVersions } from "@/lib/services/runs/check-versions";
import { forgetSignalsOfDeparted } from "@/lib/services/workers/signals";
import { deliverSignals, endDeadStreams, handOutRuns } from "@/server/streams/workers";
import { lostWorkersJob } from "./lost-workers";
import { reviewRunsJob } from "./review-runs";
import type { Job } from "./runner";
import { unclaimedResumesJob } from "./unclaimed-resumes";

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
  reviewRunsJob(POLL_MS),
  { name: "keep leases", everyMs: POLL_MS, wakeOn: "runs", run: keepLeases },
  { name: "check versions", everyMs: 500, run: checkVersions },
  lostWorkersJob(),
  unclaimedResumesJob(),
  { name: "forget old commands", everyMs: HOUR_MS, run: forgetOldCommands },
  { name: "forget dead signals", everyMs: HOUR_MS, run: forgetSignalsOfDeparted },
];
