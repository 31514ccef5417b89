import type { AgentRef } from "pausepoint/sdk";
import { approval } from "./agents/approval.ts";
import { exporter } from "./agents/exporter.ts";
import { migration } from "./agents/migration.ts";
import { refunds } from "./agents/refunds.ts";
import { reminders } from "./agents/reminders.ts";
import { researcher } from "./agents/researcher.ts";
import { runaway } from "./agents/runaway.ts";
import { supportChat } from "./agents/support-chat.ts";
import { watcher } from "./agents/watcher.ts";
import { caughtTimeout } from "./faults/caught-timeout.ts";
import { coarseCheckpoints } from "./faults/coarse-checkpoints.ts";
import { doubleMessage } from "./faults/double-message.ts";
import { driftedState, driftedStateUpgraded } from "./faults/drifted-state.ts";
import { expiringLease } from "./faults/expiring-lease.ts";
import { lateWrite } from "./faults/late-write.ts";
import { stuckJob } from "./faults/stuck-job.ts";
import { untestedResume } from "./faults/untested-resume.ts";
import { wrongAmount } from "./faults/wrong-amount.ts";
import type { Receiver } from "./receiver/client.ts";

/** The agents of one sample worker. `upgraded` is a later deploy, in which `drifted-state` is at version 2. */
export function sampleAgents(receiver: Receiver, { faults = false, upgraded = false } = {}): AgentRef[] {
  const healthy = [refunds, reminders, researcher, migration, watcher, exporter, runaway, approval, supportChat];
  const drifted = upgraded ? driftedStateUpgraded : driftedState;
  const faulty = [
    coarseCheckpoints,
    untestedResume,
    drifted,
    lateWrite,
    caughtTimeout,
    doubleMessage,
    expiringLease,
    stuckJob,
    wrongAmount,
  ];
  return [...healthy, ...(faults ? faulty : [])].map((define) => define(receiver));
}
