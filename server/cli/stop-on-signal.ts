import type { Log } from "@/lib/services/shared/context";

/** Under npm, one Ctrl-C arrives twice: from the terminal, and passed on. */
const echoMs = 1000;

/** The deadline, or a second signal, cuts the stop short. That loses nothing: every commit is durable. */
export function stopOnSignal(log: Log, stop: () => Promise<void>, deadlineMs = 4500): void {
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
    } else if (performance.now() - firstSignalAt > echoMs) {
      giveUp();
    }
  }

  for (const signal of ["SIGTERM", "SIGINT"]) process.on(signal, onSignal);
}
