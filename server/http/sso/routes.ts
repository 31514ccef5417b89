import { type Context, Hono } from "hono";
import { deleteCookie, getSignedCookie, setSignedCookie } from "hono/cookie";
import { z } from "zod";
import type { SsoRefusal } from "@/lib/domain/access/sso-refusals";
import { localPath } from "@/lib/domain/shared/local-path";
import { signInWithSso } from "@/lib/services/access/team/sso";
import { ServiceError } from "@/lib/services/shared/errors";
import type { ServerContext } from "@/server/shared/context";
import { createProvider } from "./provider";

const PATH = "/api/auth/sso";
const COOKIE = "pausepoint.sso";
/** The page to return to is kept in the cookie, and a browser drops a cookie of more than 4 KiB. */
const MAX_NEXT_LENGTH = 1000;

const pending = z.object({ state: z.string(), nonce: z.string(), verifier: z.string(), next: z.string() });

function refuse(c: Context, sso: SsoRefusal, next: string): Response {
  return c.redirect(`/sign-in?${new URLSearchParams({ sso, next })}`);
}

/** The sign-in under way lives in a cookie, so any replica can finish it. */
export function ssoRoutes({ auth, services, sso: settings }: ServerContext): Hono {
  const { log, publicUrl } = services;
  const sso = settings && { ...settings, provider: createProvider(settings, `${publicUrl}${PATH}/callback`) };
  const cookie = { path: PATH, httpOnly: true, sameSite: "Lax", secure: publicUrl.startsWith("https:") } as const;

  function requireSso() {
    if (sso) return sso;
    throw new ServiceError("not_found", "Single sign-on is not set up. See PAUSEPOINT_OIDC_ISSUER.");
  }

  function logFailure(error: unknown): undefined {
    // An OAuth refusal says why in these fields, not in its message.
    const { error: refusal, error_description: description } = Object(error);
    log.warn({ error, refusal, description }, "single sign-on failed");
  }

  return new Hono()
    .get(`${PATH}/start`, async (c) => {
      const wanted = localPath(c.req.query("next") ?? null);
      const next = wanted.length > MAX_NEXT_LENGTH ? "/" : wanted;
      const begun = await requireSso().provider.begin().catch(logFailure);
      if (!begun) return refuse(c, "unreachable", next);
      const { secret } = await auth.$context;
      await setSignedCookie(c, COOKIE, JSON.stringify({ ...begun.challenge, next }), secret, {
        ...cookie,
        maxAge: 600,
      });
      return c.redirect(begun.url);
    })
    .get(`${PATH}/callback`, async (c) => {
      const { provider, joinDomains } = requireSso();
      const stored = await getSignedCookie(c, (await auth.$context).secret, COOKIE);
      const begun = stored ? pending.parse(JSON.parse(stored)) : undefined;
      if (!begun || begun.state !== c.req.query("state")) return refuse(c, "expired", begun?.next ?? "/");
      deleteCookie(c, COOKIE, cookie);

      const identity = await provider.finish(new URL(c.req.url).search, begun).catch(logFailure);
      if (!identity) return refuse(c, c.req.query("error") === "access_denied" ? "denied" : "failed", begun.next);
      const person = await signInWithSso(services, identity, joinDomains);
      if (typeof person === "string") return refuse(c, person, begun.next);
      const { headers } = await auth.api.startSession({ body: { userId: person.id }, returnHeaders: true });
      for (const session of headers.getSetCookie()) c.header("Set-Cookie", session, { append: true });
      return c.redirect(begun.next);
    });
}
