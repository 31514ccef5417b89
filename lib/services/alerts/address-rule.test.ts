import { promisify } from "node:util";
import { expect, test } from "vitest";
import { guardedLookup, RefusedDestination, whyAddressIsRefused } from "./address-rule";

// Only strings are handled here: nothing is resolved, and no socket is opened.

test.each([
  "169.254.0.0",
  "169.254.255.255",
  "169.254.7.7.",
  "user:password@169.254.7.7:8080",
  "2851997447",
  "0xa9fe0707",
  "0251.0376.7.7",
  "169.254.1799",
  "[fe80::1]",
  "[FEBF::1]",
  "[::ffff:169.254.7.7]",
  "[::ffff:a9fe:707]",
  "[::169.254.7.7]",
  "[::ffff:0:169.254.7.7]",
  "[64:ff9b::169.254.7.7]",
  "[2002:a9fe:707::1]",
  "[fd00:ec2::254]",
  "100.100.100.200",
])("%s is refused", (host) => {
  expect(whyAddressIsRefused(`http://${host}/hook`)).toMatch(/link-local/);
});

test.each([
  "169.253.255.255",
  "169.255.0.0",
  "10.0.0.7",
  "127.0.0.1",
  "[::1]",
  "[fec0::1]",
  "[::ffff:10.0.0.7]",
  "a.example",
])("%s is allowed", (host) => expect(whyAddressIsRefused(`https://${host}/hook`)).toBeNull());

test.each(["file:///etc/hosts", "ftp://a.example", "a.example/hook", ""])("%j is no destination", (url) => {
  expect(whyAddressIsRefused(url)).toMatch(/http or https/);
});

const lookUp = (addresses, options) =>
  promisify(guardedLookup(async () => addresses.map((address) => ({ address, family: 4 }))))("a.example", options);

test.each(["169.254.7.7", "::ffff:169.254.7.7", "fe80::1%eth0"])(
  "a name is refused if any answer is %s",
  async (bad) => {
    await expect(lookUp(["192.0.2.1", bad], { all: true })).rejects.toBeInstanceOf(RefusedDestination);
  },
);

test("a name's checked answers are the ones passed on", async () => {
  expect(await lookUp(["192.0.2.1"], { all: true })).toEqual([{ address: "192.0.2.1", family: 4 }]);
  expect(await lookUp(["192.0.2.1", "192.0.2.2"], {})).toBe("192.0.2.1");
});
