import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import Provider from "oidc-provider";

const client = { client_id: "pausepoint", client_secret: "a secret of the test's own" };

/**
 * A real OpenID provider on a local port. It listens first and is given its client later, because it and Pausepoint
 * each need the other's address.
 */
export async function startProvider() {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const issuer = `http://127.0.0.1:${server.address().port}`;
  const claimsOf = new Map<string, object>();
  let provider: Provider | undefined;
  let signsIn: string | null = null;

  /** Stands in for the provider's own sign-in form. */
  async function interact(request, response) {
    if (signsIn === null) return provider.interactionFinished(request, response, { error: "access_denied" });
    const grant = new provider.Grant({ accountId: signsIn, clientId: client.client_id });
    grant.addOIDCScope("openid email profile");
    const result = { login: { accountId: signsIn }, consent: { grantId: await grant.save() } };
    return provider.interactionFinished(request, response, result);
  }

  server.on("request", (request, response) => {
    if (!provider) return response.writeHead(503).end();
    return request.url?.startsWith("/interaction/")
      ? interact(request, response)
      : provider.callback()(request, response);
  });

  return {
    env: {
      PAUSEPOINT_OIDC_ISSUER: issuer,
      PAUSEPOINT_OIDC_CLIENT_ID: client.client_id,
      PAUSEPOINT_OIDC_CLIENT_SECRET: client.client_secret,
    },
    serve(pausepointUrl: string) {
      const key = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" });
      provider = new Provider(issuer, {
        clients: [{ ...client, redirect_uris: [`${pausepointUrl}/api/auth/sso/callback`] }],
        jwks: { keys: [key] },
        cookies: { keys: ["test"] },
        pkce: { required: () => true },
        features: { devInteractions: { enabled: false } },
        ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
        claims: { email: ["email", "email_verified"], profile: ["name"] },
        findAccount: (_context, sub) => ({ accountId: sub, claims: () => ({ sub, ...claimsOf.get(sub) }) }),
      });
    },
    /** Who will sign in next. With null, they decline. */
    next(subject: string | null, claims = {}) {
      signsIn = subject;
      if (subject) claimsOf.set(subject, { email_verified: true, ...claims });
    },
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
