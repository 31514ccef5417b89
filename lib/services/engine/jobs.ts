import { handOutRuns } from "@/lib/services/engine/dispatch/connections";
import { dispatchJobs } from "@/lib/services/engine/dispatch/jobs";
import { addUpCensus } from "@/lib/services/engine/holds/census";
import { endNeedlessHolds } from "@/lib/services/engine/holds/end-needless";
import { keepOrdersConnected } from "@/lib/services/engine/holds/order";
import { releaseDueHolds } from "@/lib/services/engine/holds/release-due";
import { finishAbandonedReleases } from "@/lib/services/engine/holds/release-runs";
import { signalNewHolds } from "@/lib/services/engine/holds/signal";
import { syncHoldsJob } from "@/lib/services/engine/holds/sync";
import { forgetOldOpenings } from "@/lib/services/engine/payloads/openings";
import { placeTrippedHolds } from "@/lib/services/engine/rules/place-holds";
import { checkVersions } from "@/lib/services/engine/runs/check-versions";
import { keepLeases } from "@/lib/services/engine/runs/keep-leases";
import { finishKills } from "@/lib/services/engine/runs/kill";
import { settleDueRunsJob } from "@/lib/services/engine/runs/settle-due";
import { forwardStreamsJob, tellNewsJob } from "@/lib/services/engine/streams/follow";
import { usageJobs } from "@/lib/services/engine/usage/jobs";
import { finishDepartures, lostWorkersJob } from "@/lib/services/engine/workers/depart";
import { forgetOldCommands } from "@/lib/services/shared/command";
import type { Job } from "@/lib/services/shared/job";
import { POLL_MS } from "@/lib/services/shared/job";
import { outagesJob } from "./watch-outages";

const HOUR_MS = 3_600_000;

export const engineServerJobs = (): Job[] => [
  { name: "keep the orders' connection open", everyMs: 5000, run: keepOrdersConnected },
  outagesJob(),
];

export const engineJobs = (): Job[] => [
  ...dispatchJobs(),
  { name: "signal new holds", everyMs: POLL_MS, wakeOn: "holds", run: signalNewHolds },
  { name: "place tripped rules' holds", everyMs: POLL_MS, wakeOn: "holds", run: placeTrippedHolds },
  syncHoldsJob(handOutRuns),
  { name: "release due holds", everyMs: POLL_MS, wakeOn: "runs", run: releaseDueHolds },
  { name: "end needless holds", everyMs: 1000, run: endNeedlessHolds },
  settleDueRunsJob(POLL_MS),
  { name: "keep leases", everyMs: POLL_MS, wakeOn: "runs", run: keepLeases },
  { name: "check versions", everyMs: 500, run: checkVersions },
  lostWorkersJob(),
  forwardStreamsJob,
  tellNewsJob,
  { name: "finish departures", everyMs: 2000, run: finishDepartures },
  { name: "add up the census", everyMs: 1000, run: addUpCensus },
  { name: "finish releases", everyMs: 1000, run: finishAbandonedReleases },
  { name: "finish kills", everyMs: 1000, run: finishKills },
  ...usageJobs(),
  { name: "forget old commands", everyMs: HOUR_MS, run: forgetOldCommands },
  { name: "forget old openings", everyMs: HOUR_MS / 4, run: forgetOldOpenings },
];
