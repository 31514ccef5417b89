import { z } from "zod";
import { StartError } from "@/lib/start-error";

function isIssuer(text: string): boolean {
  const url = URL.parse(text);
  const isLocal = url?.protocol === "http:" && ["localhost", "127.0.0.1", "[::1]"].includes(url.hostname);
  return url?.protocol === "https:" || isLocal;
}

export const ssoEnvironment = z.object({
  PAUSEPOINT_OIDC_ISSUER: z
    .string()
    .refine(isIssuer, "must be an https address, or an http one on localhost")
    .optional(),
  PAUSEPOINT_OIDC_CLIENT_ID: z.string().optional(),
  PAUSEPOINT_OIDC_CLIENT_SECRET: z.string().optional(),
  PAUSEPOINT_OIDC_NAME: z.string().max(40, "must be 40 characters at most").default("single sign-on"),
  PAUSEPOINT_OIDC_JOIN_DOMAINS: z
    .string()
    .regex(/^[a-z\d.-]+(, *[a-z\d.-]+)*$/i, "must be domains separated by commas, such as example.com")
    .optional(),
  PAUSEPOINT_OIDC_TRUST_EMAILS: z.enum(["true", "false"], "must be true or false").default("false"),
});

export interface SsoSettings {
  issuer: string;
  clientId: string;
  clientSecret: string | undefined;
  /** The provider's name, as the sign-in page's button shows it. */
  name: string;
  /** People with an address in one of these domains may join as viewers without an invitation. */
  joinDomains: string[];
  /** Whether an email address counts as verified when the provider does not say. */
  trustsEmails: boolean;
}

export function ssoSettingsOf(values: z.output<typeof ssoEnvironment>): SsoSettings | undefined {
  const { PAUSEPOINT_OIDC_ISSUER: issuer, PAUSEPOINT_OIDC_CLIENT_ID: clientId } = values;
  if (issuer === undefined && clientId === undefined) return undefined;
  if (issuer === undefined || clientId === undefined) {
    throw new StartError("PAUSEPOINT_OIDC_ISSUER and PAUSEPOINT_OIDC_CLIENT_ID must be set together.");
  }
  return {
    issuer,
    clientId,
    clientSecret: values.PAUSEPOINT_OIDC_CLIENT_SECRET,
    name: values.PAUSEPOINT_OIDC_NAME,
    joinDomains: values.PAUSEPOINT_OIDC_JOIN_DOMAINS?.toLowerCase().split(/, */) ?? [],
    trustsEmails: values.PAUSEPOINT_OIDC_TRUST_EMAILS === "true",
  };
}
