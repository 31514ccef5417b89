import type { Database } from "@/db/database";
import { createServices } from "@/lib/services/assemble";
import type { Services } from "@/lib/services/shared/context";
import { createLog } from "@/server/shared/log";
import { ownOrigins, type Settings } from "@/server/shared/settings";

/**
 * The services for a command that opens the database itself, with no server. They send no wake-ups, so any running
 * servers find the changes by polling.
 */
export function offlineServices(db: Database, settings: Settings): Services {
  return createServices({
    db,
    log: createLog(settings.logLevel),
    publicUrl: ownOrigins(settings, settings.port)[0],
    workerTimeoutMs: settings.workerTimeoutMs,
    retention: settings.retention,
    wake() {},
  });
}
