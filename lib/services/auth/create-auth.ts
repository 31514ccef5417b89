import { drizzleAdapter } from "better-auth/adapters/drizzle";
import { betterAuth } from "better-auth/minimal";
import { eq } from "drizzle-orm";
import { accounts, secrets, sessions, users, verifications } from "@/db/schema";
import type { Services } from "@/lib/services/context";
import { maxPasswordLength, minPasswordLength } from "./fields";
import { newSecret } from "./secret";

/** The server overwrites this header with the socket's address, so a caller cannot choose its own rate limit. */
export const peerAddressHeader = "x-pausepoint-peer";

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
    rateLimit: { enabled: true, customRules: { "/sign-in/email": { window: 60, max: 30 } } },
    telemetry: { enabled: false },
    advanced: {
      cookiePrefix: options.cookiePrefix,
      // These two defaults follow NODE_ENV, which says nothing of how we are reached.
      useSecureCookies: services.publicUrl.startsWith("https:"),
      disableOriginCheck: false,
      ipAddress: { ipAddressHeaders: [peerAddressHeader] },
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
