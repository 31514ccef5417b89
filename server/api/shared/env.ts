import type { HttpBindings } from "@hono/node-server";
import type { Caller } from "@/lib/services/shared/context";
import type { WakeBus } from "@/server/shared/wake-bus";

/** What Hono's context holds for a request to the API. */
export interface ApiEnv {
  Bindings: HttpBindings;
  Variables: {
    caller: Caller;
    wakeBus: WakeBus;
    /** Fires when the server begins to stop. A stream should end on it. */
    shutdown: AbortSignal;
  };
}
