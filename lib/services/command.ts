import { createHash } from "node:crypto";
import { and, eq, lt, sql } from "drizzle-orm";
import type { Executor } from "@/db/database";
import { commands } from "@/db/schema";
import type { Caller, Services } from "./context";
import { ServiceError } from "./errors";

export interface Command {
  name: string;
  /** As parsed, so that a server action and a route agree on it. */
  input: unknown;
}

/**
 * Does `work` once for each idempotency key. The key commits with the work, so a repeat that arrives meanwhile
 * waits on its row and then gets the same result. The result must be small JSON.
 */
export async function once<Result>(
  caller: Caller,
  tx: Executor,
  command: Command,
  work: () => Promise<Result>,
): Promise<Result> {
  const { idempotencyKey: key, actor } = caller;
  if (key === undefined) return work();
  const fingerprint = createHash("sha256").update(JSON.stringify(command)).digest("hex");
  const thisKey = and(eq(commands.actorId, actor.id), eq(commands.key, key));
  const claimed = await tx
    .insert(commands)
    .values({ actorId: actor.id, key, fingerprint, createdAt: sql`now()` })
    .onConflictDoNothing()
    .returning({ key: commands.key });
  if (claimed.length > 0) {
    const value = await work();
    await tx.update(commands).set({ result: { value } }).where(thisKey);
    return value;
  }
  const [earlier] = await tx.select().from(commands).where(thisKey);
  if (earlier?.fingerprint !== fingerprint) {
    throw new ServiceError(
      "idempotency_mismatch",
      "Idempotency-Key: this key was used for a different request. Use a new key.",
    );
  }
  return earlier.result?.value as Result;
}

export async function forgetOldCommands({ db }: Services): Promise<void> {
  await db.orm.delete(commands).where(lt(commands.createdAt, sql`now() - interval '7 days'`));
}
