import type { Log } from "@/lib/services/context";

/** Every commit is durable, so cutting a stop short loses nothing. */
const stopDeadlineMs = 4500;

export function stopOnSignal(log: Log, stop: () => Promise<void>): void {
  let isStopping = false;
  function onSignal() {
    // Under npm, one Ctrl-C arrives twice: from the terminal, and passed on.
    if (isStopping) return;
    isStopping = true;
    const giveUp = (error?: unknown) => {
      log.error({ error }, "could not stop cleanly");
      process.exit(1);
    };
    setTimeout(giveUp, stopDeadlineMs);
    stop().then(() => process.exit(0), giveUp);
  }
  for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) process.on(signal, onSignal);
}
