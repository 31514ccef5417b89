import type { Runtime } from "@/lib/services/runtime";
import type { SsoSettings } from "./sso-settings";
import type { WakeBus } from "./wake-bus";

/** What the parts of a started server share. */
export interface ServerContext extends Runtime {
  /** Like `authenticate`, but through the database's handles for orders to pause. */
  authenticateOrder: Runtime["authenticate"];
  wakeBus: WakeBus;
  shutdown: AbortSignal;
  origins: string[];
  proxyCount: number;
  sso: SsoSettings | undefined;
}
