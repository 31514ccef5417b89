import { hashPassword } from "better-auth/crypto";
import { eq } from "drizzle-orm";
import { Hono } from "hono";
import { users } from "@/db/schema";
import { EVERY_AGENT } from "@/lib/contract/shared/codes";
import { systemActor } from "@/lib/domain/shared/actors";
import { isSameSecret } from "@/lib/services/access/auth/secret";
import { insertMember } from "@/lib/services/access/auth/users";
import { createToken } from "@/lib/services/access/tokens/create";
import { listTokens } from "@/lib/services/access/tokens/read";
import { revokeToken } from "@/lib/services/access/tokens/revoke";
import { getRuntime } from "@/lib/services/runtime";
import type { Services } from "@/lib/services/shared/context";

const demoUser = { id: "demo", name: "Operator", email: "admin@example.com" };

/**
 * The link's token is the demo user's password, so the link can use the ordinary sign-in and needs no way around it.
 */
export function signInLinkRoutes(password: string): Hono {
  return new Hono().get("/demo", async (c) => {
    if (!isSameSecret(c.req.query("token") ?? "", password)) {
      return c.text("This link is not from the running demo. Open the one in its terminal.", 403);
    }
    const body = { email: demoUser.email, password };
    // If the demo's admin has been removed or given another password, this sets no cookie and the sign-in form follows.
    const { headers } = await getRuntime().auth.api.signInEmail({ body, asResponse: true });
    for (const cookie of headers.getSetCookie()) c.header("Set-Cookie", cookie, { append: true });
    return c.redirect("/");
  });
}

/** Replaces the user and the tokens of the last demo in this folder, since their secrets were printed to a terminal. */
export async function resetDemoAccess(services: Services, password: string) {
  const passwordHash = await hashPassword(password);
  await services.db.transaction(async (tx) => {
    await tx.delete(users).where(eq(users.id, demoUser.id));
    await insertMember(tx, { ...demoUser, role: "admin" }, passwordHash);
  });

  const caller = { ...services, actor: systemActor };
  for (const { id, createdBy, revokedAt } of (await listTokens(caller)).items) {
    if (createdBy.kind === "system" && !revokedAt) await revokeToken(caller, { id });
  }
  return {
    adminToken: (await createToken(caller, { name: "Demo", role: "admin" })).token,
    workerToken: (await createToken(caller, { name: "Demo agents", role: "worker", agents: [EVERY_AGENT] })).token,
  };
}
