import * as oidc from "openid-client";
import type { Identity } from "@/lib/services/access/team/sso";
import type { SsoSettings } from "@/server/shared/sso-settings";

const TIMEOUT_SECONDS = 10;

/** Values that the browser must bring back, to show that the provider's answer belongs to a sign-in that we began. */
export interface Challenge {
  state: string;
  nonce: string;
  verifier: string;
}

function authenticationOf(secret: string | undefined): oidc.ClientAuth {
  if (secret === undefined) return oidc.None();
  return (server, ...request) => {
    // The standard says that a provider which lists no methods accepts Basic.
    const takesBasic = server.token_endpoint_auth_methods_supported?.includes("client_secret_basic") ?? true;
    return (takesBasic ? oidc.ClientSecretBasic(secret) : oidc.ClientSecretPost(secret))(server, ...request);
  };
}

/** The authorisation code flow with PKCE. */
export function createProvider({ issuer, clientId, clientSecret, trustsEmails }: SsoSettings, redirectUri: string) {
  let discovered: Promise<oidc.Configuration> | undefined;

  /** Discovery waits for the first sign-in, so that a provider which is down cannot keep Pausepoint from starting. */
  function discover(): Promise<oidc.Configuration> {
    const execute = [
      oidc.enableNonRepudiationChecks,
      ...(issuer.startsWith("http:") ? [oidc.allowInsecureRequests] : []),
    ];
    discovered ??= oidc
      .discovery(new URL(issuer), clientId, undefined, authenticationOf(clientSecret), {
        execute,
        timeout: TIMEOUT_SECONDS,
      })
      .catch((error: unknown) => {
        discovered = undefined;
        throw error;
      });
    return discovered;
  }

  return {
    async begin(): Promise<{ url: string; challenge: Challenge }> {
      const challenge = {
        state: oidc.randomState(),
        nonce: oidc.randomNonce(),
        verifier: oidc.randomPKCECodeVerifier(),
      };
      const url = oidc.buildAuthorizationUrl(await discover(), {
        redirect_uri: redirectUri,
        scope: "openid email profile",
        state: challenge.state,
        nonce: challenge.nonce,
        code_challenge: await oidc.calculatePKCECodeChallenge(challenge.verifier),
        code_challenge_method: "S256",
      });
      return { url: url.href, challenge };
    },

    async finish(search: string, { state, nonce, verifier }: Challenge): Promise<Identity> {
      const configuration = await discover();
      const checks = { expectedState: state, expectedNonce: nonce, pkceCodeVerifier: verifier };
      const tokens = await oidc.authorizationCodeGrant(configuration, new URL(redirectUri + search), checks);
      const claims = tokens.claims();
      if (!claims) throw new Error("The provider sent no ID token");
      const isComplete = claims.email !== undefined && (trustsEmails || claims.email_verified !== undefined);
      const profile =
        isComplete || !configuration.serverMetadata().userinfo_endpoint
          ? claims
          : await oidc.fetchUserInfo(configuration, tokens.access_token, claims.sub);
      // Some providers send the claim as text.
      const isVerified = String(profile.email_verified ?? trustsEmails) === "true";
      return {
        issuer: claims.iss,
        subject: claims.sub,
        email: isVerified ? profile.email : undefined,
        name: profile.name,
      };
    },
  };
}
