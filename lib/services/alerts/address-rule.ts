/** The addresses that an alert may not be sent to, so that a destination cannot reach a cloud's metadata service. */
import type { LookupAddress } from "node:dns";
import { BlockList, isIP, type LookupFunction } from "node:net";

/** The link-local ranges, where cloud providers serve credentials, and two metadata services that are outside them. */
const refusedV4: [address: string, bits: number][] = [
  ["169.254.0.0", 16],
  ["100.100.100.200", 32],
];
const refusedV6: [address: string, bits: number][] = [
  ["fe80::", 10],
  ["fd00:ec2::254", 128],
];
/** IPv6 forms that end in an IPv4 address: mapped, compatible, translated, and NAT64's two prefixes. */
const ipv4EmbeddingPrefixes = ["::ffff:", "::", "::ffff:0:", "64:ff9b::", "64:ff9b:1::"];

const refused = new BlockList();
for (const [address, bits] of refusedV6) refused.addSubnet(address, bits, "ipv6");
for (const [address, bits] of refusedV4) {
  refused.addSubnet(address, bits, "ipv4");
  for (const prefix of ipv4EmbeddingPrefixes) refused.addSubnet(prefix + address, 96 + bits, "ipv6");
  const hex = Buffer.from(address.split(".").map(Number)).toString("hex");
  // 6to4 has the IPv4 address after its first 16 bits.
  refused.addSubnet(`2002:${hex.slice(0, 4)}:${hex.slice(4)}::`, 16 + bits, "ipv6");
}

function isRefusedAddress(host: string): boolean {
  const address = host.replace(/^\[|\]$/g, "").replace(/%.*/, "");
  const family = isIP(address);
  return family !== 0 && refused.check(address, family === 4 ? "ipv4" : "ipv6");
}

/**
 * Why nothing may be sent to this URL, or null. Parsing turns a decimal, octal or hex host into the dotted form first.
 */
export function whyAddressIsRefused(text: string): string | null {
  const url = URL.parse(text);
  if (url === null || !/^https?:$/.test(url.protocol)) return "must be an http or https address";
  return isRefusedAddress(url.hostname) ? "must not be a link-local or cloud metadata address" : null;
}

export class RefusedDestination extends Error {}

/**
 * A DNS look-up that refuses those addresses. The socket connects to the addresses that this has checked, so a name
 * cannot resolve to one address for the check and to another for the connection.
 */
export function guardedLookup(resolve: (host: string) => Promise<LookupAddress[]>): LookupFunction {
  return (host, options, callback) => {
    resolve(host).then(
      (found) => {
        if (found.some(({ address }) => isRefusedAddress(address))) {
          callback(new RefusedDestination(`${host} resolves to a link-local or cloud metadata address.`), []);
        } else if (options.all) callback(null, found);
        else callback(null, found[0]?.address ?? "", found[0]?.family);
      },
      (error: NodeJS.ErrnoException) => callback(error, []),
    );
  };
}
