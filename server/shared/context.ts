import type { Runtime } from "@/lib/services/runtime";
import type { Hub } from "./hub";
import type { SsoSettings } from "./sso-settings";

/** What the parts of a started server share. */
export interface ServerContext extends Runtime {
  hub: Hub;
  shutdown: AbortSignal;
  origins: string[];
  proxyCount: number;
  sso: SsoSettings | undefined;
}
