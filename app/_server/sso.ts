import type { SsoChoice } from "@/components/access/auth/sso-link";
import { withParams } from "@/lib/contract/request";
import { getRuntime } from "@/lib/services/runtime";

/** The provider sends the browser back to the public address, so the flow's cookie must be set there. */
export function ssoChoice(next: string): SsoChoice | undefined {
  const { ssoName: name, services } = getRuntime();
  return name ? { name, href: withParams(`${services.publicUrl}/api/auth/sso/start`, { next }) } : undefined;
}
