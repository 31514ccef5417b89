import type { Disk } from "@/db/database";
import { describeDisk } from "@/lib/domain/shared/disk";
import { formatTime } from "@/lib/domain/shared/format";
import type { Services } from "@/lib/services/shared/context";

/**
 * A disk that stays low or full is reported this often. The backlog lets one of those reports an hour raise an alert.
 */
const REPORT_AGAIN_MS = 600_000;

/** Gives the function that reports the embedded database's disk when it runs low, fills up or has room again. */
export function diskWatcher(): (services: Services) => void {
  let reported: { state: Disk["state"]; at: number } = { state: "ok", at: 0 };
  return ({ db, log, alertBacklog }) => {
    const disk = db.readDisk();
    if (!disk) return;
    const { state, freeBytes } = disk;
    if (state === reported.state && (state === "ok" || performance.now() - reported.at < REPORT_AGAIN_MS)) return;
    reported = { state, at: performance.now() };
    if (state === "ok") return log.info({ freeBytes }, "the database's disk has room again");

    const message = describeDisk({ state, freeBytes });
    log[state === "full" ? "error" : "warn"]({ freeBytes }, message);
    // On a disk with no room at all, the alert waits until there is some.
    const dated = `${message} This was measured on ${formatTime(Date.now())}.`;
    const about = { agent: null, runId: null, holdId: null, path: "/" };
    alertBacklog.add({ key: `disk:${state}`, confirm: async () => ({ kind: "disk_low", message: dated, ...about }) });
  };
}
