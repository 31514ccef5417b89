import { randomUUID } from "node:crypto";
import type { Executor } from "@/db/database";
import { accounts, users } from "@/db/schema";

/** Writes the rows that better-auth's sign-up would, but inside the caller's transaction. */
export async function insertAdmin(
  tx: Executor,
  { id, name, email, passwordHash }: { id: string; name: string; email: string; passwordHash: string },
): Promise<void> {
  await tx.insert(users).values({ id, name, email, role: "admin" });
  await tx
    .insert(accounts)
    .values({ id: randomUUID(), userId: id, accountId: id, providerId: "credential", password: passwordHash });
}
