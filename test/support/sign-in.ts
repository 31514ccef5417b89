import { createAdmin, issueSetupToken } from "@/lib/services/access/auth/setup";
import { createDatabase, type DatabaseKind, servicesOn, type TestDatabase } from "./database";

export const admin = { name: "Operator", email: "admin@example.com", password: "a long test password" };

/** A fresh database in which `admin` can sign in. */
export async function createDatabaseWithAdmin(kind?: DatabaseKind): Promise<TestDatabase> {
  const database = await createDatabase(kind);
  const db = await database.open();
  const services = servicesOn(db);
  await createAdmin(services, { ...admin, token: await issueSetupToken(services) });
  await db.close();
  return database;
}

export function postSignIn(url: string, { origin = url, password = admin.password } = {}): Promise<Response> {
  return fetch(`${url}/api/auth/sign-in/email`, {
    method: "POST",
    headers: { "content-type": "application/json", origin },
    body: JSON.stringify({ email: admin.email, password }),
  });
}

/** The value for a Cookie header. */
export function cookieOf(response: Response): string {
  return response.headers
    .getSetCookie()
    .map((cookie) => cookie.split(";")[0])
    .join("; ");
}
