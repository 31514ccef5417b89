/**
 * The client's address, as the outermost of our `proxyCount` proxies saw it. Each proxy appends the address that it
 * received the request from to X-Forwarded-For. Anything further left in that header was sent by the client, who could
 * make up a new address for each attempt at a password.
 */
export function clientAddress(peer: string, forwardedFor: string | undefined, proxyCount: number): string {
  const hops = [...(forwardedFor?.split(",") ?? []), peer];
  const address = hops[Math.max(0, hops.length - 1 - proxyCount)] ?? peer;
  // Some proxies add the port, which differs from one connection to the next.
  return address.trim().replace(/^([\d.]+|\[.+\]):\d+$/, "$1");
}
