import type { Database } from "@/db/database";
import { AlertBacklog } from "@/lib/services/alerts/backlog";
import { Traffic } from "@/lib/services/engine/transaction/traffic";
import type { Services } from "@/lib/services/shared/context";
import { createLog } from "@/server/shared/log";
import { ownOrigins, type Settings } from "@/server/shared/settings";

/** For a command that works on the database itself. It wakes nobody: running servers find its changes by polling. */
export function offlineServices(db: Database, settings: Settings): Services {
  return {
    db,
    log: createLog(settings.logLevel),
    traffic: new Traffic(db.poolSize),
    alertBacklog: new AlertBacklog(),
    publicUrl: ownOrigins(settings, settings.port)[0],
    workerTimeoutMs: settings.workerTimeoutMs,
    wake() {},
  };
}
