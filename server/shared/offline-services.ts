import type { Database } from "@/db/database";
import { createServices } from "@/lib/services/assemble";
import type { Services } from "@/lib/services/shared/context";
import { createLog } from "./log";
import { ownOrigins, type Settings } from "./settings";

/** For a command that works on the database itself. It wakes nobody: running servers find its changes by polling. */
export function offlineServices(db: Database, settings: Settings): Services {
  return createServices({
    db,
    log: createLog(settings.logLevel),
    publicUrl: ownOrigins(settings, settings.port)[0],
    workerTimeoutMs: settings.workerTimeoutMs,
    wake() {},
  });
}
