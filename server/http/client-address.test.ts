import { expect, test } from "vitest";
import { clientAddress } from "./client-address";

test.each([
  [undefined, 0, "peer"],
  ["chosen", 0, "peer"],
  [undefined, 1, "peer"],
  ["chosen, 192.0.2.1", 1, "192.0.2.1"],
  ["chosen, 192.0.2.1:5123, 192.0.2.9", 2, "192.0.2.1"],
  ["2001:db8::1", 1, "2001:db8::1"],
])("forwarded for %s through %i proxies is %s", (forwardedFor, proxyCount, address) => {
  expect(clientAddress("peer", forwardedFor, proxyCount)).toBe(address);
});
