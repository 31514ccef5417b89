/**
 * Each proxy appends the address that it heard from to X-Forwarded-For. Whatever stands further left came from the
 * caller, who could pick a new one for each attempt.
 */
export function clientAddress(peer: string, forwardedFor: string | undefined, proxyCount: number): string {
  const hops = [...(forwardedFor?.split(",") ?? []), peer];
  const address = hops[Math.max(0, hops.length - 1 - proxyCount)] ?? peer;
  // Some proxies add the port, which differs from one connection to the next.
  return address.trim().replace(/^([\d.]+|\[.+\]):\d+$/, "$1");
}
