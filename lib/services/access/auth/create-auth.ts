import { drizzleAdapter } from "better-auth/adapters/drizzle";
import { betterAuth } from "better-auth/minimal";
import { eq } from "drizzle-orm";
import { accounts, secrets, sessions, users, verifications } from "@/db/schema";
import { maxPasswordLength, minPasswordLength } from "@/lib/domain/access/team";
import type { Services } from "@/lib/services/shared/context";
import { newSecret } from "./secret";
import { startSessionPlugin } from "./start-session";

export type Auth = Awaited<ReturnType<typeof createAuth>>;

export async function createAuth(services: Services, options: { origins: string[]; cookiePrefix: string }) {
  return betterAuth({
    appName: "Pausepoint",
    baseURL: services.publicUrl,
    trustedOrigins: options.origins,
    secret: await sharedCookieSecret(services),
    database: drizzleAdapter(services.db.orm, {
      provider: "pg",
      schema: { user: users, session: sessions, account: accounts, verification: verifications },
    }),
    emailAndPassword: { enabled: true, disableSignUp: true, minPasswordLength, maxPasswordLength },
    user: { additionalFields: { role: { type: ["viewer", "operator", "admin"], input: false } } },
    plugins: [startSessionPlugin],
    // Its limit is for each replica, and blind to accounts. Ours is in attempts.ts.
    rateLimit: { enabled: false },
    telemetry: { enabled: false },
    advanced: {
      cookiePrefix: options.cookiePrefix,
      // These two defaults follow NODE_ENV, which says nothing of how we are reached.
      useSecureCookies: services.publicUrl.startsWith("https:"),
      disableOriginCheck: false,
      ipAddress: { disableIpTracking: true },
    },
    logger: {
      level: "warn",
      log: (level, message, error) => services.log[level === "error" ? "error" : "warn"]({ error }, message),
    },
  });
}

async function sharedCookieSecret({ db }: Services): Promise<string> {
  await db.orm.insert(secrets).values({ name: "cookies", value: newSecret() }).onConflictDoNothing();
  const [stored] = await db.orm.select().from(secrets).where(eq(secrets.name, "cookies"));
  if (!stored) throw new Error("The cookie secret was not stored");
  return stored.value;
}
