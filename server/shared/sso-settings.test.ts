import { expect, test } from "vitest";
import { readSettings } from "./settings";

const env = { PAUSEPOINT_OIDC_ISSUER: "https://id.example.com", PAUSEPOINT_OIDC_CLIENT_ID: "pausepoint" };

test("nobody joins uninvited, and no address is trusted, unless a setting says so", () => {
  expect(readSettings(env).sso).toMatchObject({ joinDomains: [], trustsEmails: false });
  const { sso } = readSettings({ ...env, PAUSEPOINT_OIDC_JOIN_DOMAINS: "Example.com, example.org" });
  expect(sso?.joinDomains).toEqual(["example.com", "example.org"]);
});

test.each([
  ["PAUSEPOINT_OIDC_ISSUER", "http://id.example.com"],
  ["PAUSEPOINT_OIDC_ISSUER", ""],
  ["PAUSEPOINT_OIDC_CLIENT_ID", ""],
  ["PAUSEPOINT_OIDC_JOIN_DOMAINS", "*"],
  ["PAUSEPOINT_OIDC_TRUST_EMAILS", "yes"],
])("%s=%s stops the start", (name, value) => {
  expect(() => readSettings({ ...env, [name]: value })).toThrow(name);
});
