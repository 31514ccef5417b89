/** The two commands that start a server: `serve` and `demo`. */
import { Command, Option } from "commander";
import type { Log } from "@/lib/services/shared/context";
import type { DemoOptions } from "@/server/demo/start";
import type { DashboardMode } from "@/server/http/dashboard";

/** For `npm run dev` and for tests of the API. This option is not part of the public interface. */
const dashboardOption = new Option("--dashboard <mode>")
  .choices(["built", "development", "none"])
  .default("built")
  .hideHelp();

/** Under npm, one Ctrl-C arrives twice: from the terminal, and again from npm. Signals this close count as one. */
const duplicateSignalMs = 1000;

/**
 * Calls `stop` on SIGTERM or SIGINT, and then exits. It exits early at the deadline or on a second signal, which loses
 * nothing, because every commit is already on disk.
 */
function stopOnSignal(log: Log, stop: () => Promise<void>, deadlineMs = 4500): void {
  let firstSignalAt: number | undefined;

  function giveUp(error?: unknown) {
    log.error({ error }, "could not stop cleanly");
    process.exit(1);
  }

  function onSignal() {
    if (firstSignalAt === undefined) {
      firstSignalAt = performance.now();
      setTimeout(giveUp, deadlineMs);
      stop().then(() => process.exit(0), giveUp);
    } else if (performance.now() - firstSignalAt > duplicateSignalMs) {
      giveUp();
    }
  }

  for (const signal of ["SIGTERM", "SIGINT"]) process.on(signal, onSignal);
}

export const serveCommand = new Command("serve")
  .description("start the server and its dashboard; settings come from the environment")
  .addOption(dashboardOption)
  .action(async ({ dashboard }: { dashboard: DashboardMode }) => {
    const settings = (await import("@/server/shared/settings")).readSettings(process.env);
    const { startServer } = await import("@/server/start");
    const { issueSetupToken } = await import("@/lib/services/access/auth/setup");

    const { services, stop } = await startServer(settings, { dashboard });
    stopOnSignal(services.log, stop);
    const token = await issueSetupToken(services);
    if (token) console.log(`Create the admin with this one-time link: ${services.publicUrl}/setup?token=${token}`);
    console.log(`Pausepoint is ready at ${services.publicUrl}`);
  });

/** A worker may take 25 s to drain. */
const demoStopDeadlineMs = 30_000;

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
    stopOnSignal(demo.log, stop, demoStopDeadlineMs);
    console.log(`
The demo is ready. This link signs you in:

  ${demo.signInUrl}

The agents' model is a scripted stand-in. Their side effects are real, and land in this ledger:

  ${demo.ledgerUrl}

Try pausing everything, killing a worker with kill -9 and its pid, then resuming.
For the API and the SDK: PAUSEPOINT_URL=${demo.url} PAUSEPOINT_TOKEN=${demo.adminToken}
Ctrl-C stops the demo. Delete ${demo.dataDir} to start afresh.`);
  });
