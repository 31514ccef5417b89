import pino from "pino";
import { driverError, errorCode } from "@/db/errors";
import type { Log } from "@/lib/services/context";
import type { Settings } from "./settings";

/** Only these fields: the drivers hang a failed query's parameters, which hold users' payloads, on their errors. */
function describeError(wrapped: unknown): unknown {
  const error = driverError(wrapped);
  if (!(error instanceof Error)) return error;
  return { name: error.name, message: error.message, code: errorCode(error) || undefined, stack: error.stack };
}

/** JSON lines on standard error. Standard output is kept for the few lines meant for a person. */
export function createLog(level: Settings["logLevel"]): Log {
  return pino(
    {
      level,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      serializers: { error: describeError, err: describeError },
    },
    pino.destination({ dest: 2, sync: true }),
  );
}
