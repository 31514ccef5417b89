import { Command } from "commander";
import type { DemoOptions } from "@/server/demo/start";
import { dashboardOption } from "./dashboard-option";
import { stopOnSignal } from "./stop-on-signal";

/** A worker may take 25 s to drain. */
const stopDeadlineMs = 30_000;

export const demoCommand = new Command("demo")
  .description("start a server on this machine only, with sample agents at work")
  .option("--faults", "add agents that misbehave", false)
  .addOption(dashboardOption)
  .action(async (options: DemoOptions) => {
    const demo = await (await import("@/server/demo/start")).startDemo(options);
    function stop() {
      console.log("\nStopping once the effects in flight have finished. Press Ctrl-C again to stop now.");
      return demo.stop();
    }
    stopOnSignal(demo.log, stop, stopDeadlineMs);
    console.log(`
The demo is ready. This link signs you in:

  ${demo.signInUrl}

The agents' model is a scripted stand-in. Their side effects are real, and land in this ledger:

  ${demo.ledgerUrl}

Try pausing everything, killing a worker with kill -9 and its pid, then resuming.
For the API and the SDK: PAUSEPOINT_URL=${demo.url} PAUSEPOINT_TOKEN=${demo.adminToken}
Ctrl-C stops the demo. Delete ${demo.dataDir} to start afresh.`);
  });
