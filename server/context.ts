import type { Runtime } from "@/lib/services/runtime";
import type { Hub } from "./hub";

/** What the parts of a started server share. */
export interface ServerContext extends Runtime {
  hub: Hub;
  shutdown: AbortSignal;
  origins: string[];
}
