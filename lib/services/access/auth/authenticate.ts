import { and, eq, isNull } from "drizzle-orm";
import { tokens } from "@/db/schema";
import type { Actor } from "@/lib/domain/shared/actors";
import type { Services } from "@/lib/services/shared/context";
import { throughOutage } from "@/lib/services/shared/through-outage";
import type { Auth } from "./create-auth";
import { hashSecret, isSameSecret } from "./secret";

const adminTokenActor: Actor = { kind: "token", id: "admin-token", name: "Admin token", role: "admin" };

/** Nothing is cached, so a revoked token or an ended session stops working at once on every replica. */
export function createAuthenticator({ db }: Services, auth: Auth, adminToken: string | undefined) {
  async function byToken(secret: string): Promise<Actor | null> {
    if (adminToken !== undefined && isSameSecret(secret, adminToken)) return adminTokenActor;
    const [token] = await db.orm
      .select({ id: tokens.id, name: tokens.name, role: tokens.role, agents: tokens.agents })
      .from(tokens)
      .where(and(eq(tokens.secretHash, hashSecret(secret)), isNull(tokens.revokedAt)));
    return token ? { kind: "token", ...token } : null;
  }

  async function bySession(headers: Headers): Promise<Actor | null> {
    const session = await auth.api.getSession({ headers, query: { disableRefresh: true } }).catch((error) => {
      // better-auth wraps the database's error, and the caller needs the original to recognise an outage.
      throw error instanceof Error ? (error.cause ?? error) : error;
    });
    if (!session) return null;
    const { id, name, role } = session.user;
    return { kind: "user", id, name, role };
  }

  return async (headers: Headers): Promise<Actor | null> => {
    // Other schemes are ignored: a proxy in front may add Basic credentials of its own.
    const bearer = /^Bearer +(.+)$/i.exec(headers.get("authorization") ?? "")?.[1];
    if (bearer !== undefined) return throughOutage(() => byToken(bearer));
    return headers.has("cookie") ? throughOutage(() => bySession(headers)) : null;
  };
}
