import pino from "pino";
import { driverError, errorCode } from "@/db/errors";
import type { Log } from "@/lib/services/shared/context";
import type { Settings } from "./settings";

/** Logs only these fields of an error, because the drivers attach a failed query's parameters, which hold payloads. */
function describeError(wrapped: unknown): unknown {
  const error = driverError(wrapped);
  if (!(error instanceof Error)) return error;
  return { name: error.name, message: error.message, code: errorCode(error) || undefined, stack: error.stack };
}

const MOST_UNWRITTEN_BYTES = 1024 * 1024;

/** JSON lines on standard error. Standard output is kept for the few lines meant for a person. */
export function createLog(level: Settings["logLevel"]): Log {
  const destination = pino.destination({ dest: 2, sync: true, maxLength: MOST_UNWRITTEN_BYTES });
  // A log that cannot be written, as on a full disk, must not end the server.
  destination.on("error", () => {});
  return pino(
    {
      level,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      serializers: { error: describeError, err: describeError },
    },
    destination,
  );
}
