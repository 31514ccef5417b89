import type { HttpBindings } from "@hono/node-server";
import { OpenAPIHono } from "@hono/zod-openapi";
import type { Caller } from "@/lib/services/shared/context";
import { ServiceError } from "@/lib/services/shared/errors";
import { describeIssues } from "@/lib/services/shared/parse";
import type { WakeBus } from "@/server/shared/wake-bus";

export interface ApiEnv {
  Bindings: HttpBindings;
  Variables: {
    caller: Caller;
    wakeBus: WakeBus;
    /** Fires when the server begins to stop. A stream should end on it. */
    shutdown: AbortSignal;
  };
}

export type Router = OpenAPIHono<ApiEnv>;

/** A module of routes, whose paths are relative to /api/v1. */
export function createRouter(): Router {
  return new OpenAPIHono<ApiEnv>({
    defaultHook(result) {
      if (!result.success) throw new ServiceError("invalid_input", describeIssues(result.error));
    },
  });
}
