import type { Runtime } from "@/lib/services/runtime";
import type { SsoSettings } from "./http/sso/settings";
import type { Hub } from "./hub";

/** What the parts of a started server share. */
export interface ServerContext extends Runtime {
  hub: Hub;
  shutdown: AbortSignal;
  origins: string[];
  proxyCount: number;
  sso: SsoSettings | undefined;
}
