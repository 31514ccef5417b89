import { and, gt, inArray, lt, sql } from "drizzle-orm";
import { databaseNow } from "@/db/bulk";
import { signInAttempts } from "@/db/schema";
import type { Services } from "@/lib/services/shared/context";
import { hashSecret } from "./secret";

/**
 * Either the attempt is refused for now, or it may go ahead. Call `succeed` if the password was right, to uncount it.
 */
export type SignInAttempt = { retryAfterMs: number } | { succeed(): Promise<void> };

/**
 * Attempts are limited for each IP address, for each address and account, and for each account. One address reaches its
 * limit long before the account does, so a single stranger cannot lock the account's owner out.
 */
function limitsOf(address: string, account: string) {
  return [
    { of: [address, null], most: 30, minutes: 1 },
    { of: [address, account], most: 10, minutes: 5 },
    { of: [null, account], most: 100, minutes: 15 },
  ].map(({ of, ...limit }) => ({ key: hashSecret(JSON.stringify(of)), isOfAccount: of[1] !== null, ...limit }));
}

const { key, count, resetsAt } = signInAttempts;
const counter = { key, count, leftMs: sql<number>`(extract(epoch from ${resetsAt}) * 1000 - ${databaseNow})::int` };

/**
 * Counts an attempt before its password is checked, so that guesses sent at the same time cannot all pass the limit.
 */
export async function beginAttempt({ db }: Services, address: string, account: string): Promise<SignInAttempt> {
  const limits = limitsOf(address, account);
  // An attempt that is already over the limit writes nothing, so a flood of them cannot compete with Pause for the
  // disk.
  const current = await db.orm
    .select(counter)
    .from(signInAttempts)
    .where(
      and(
        inArray(
          key,
          limits.map((limit) => limit.key),
        ),
        gt(resetsAt, sql`now()`),
      ),
    );
  const full = current.filter((row) => limits.some((limit) => limit.key === row.key && row.count >= limit.most));
  if (full.length > 0) return { retryAfterMs: Math.max(...full.map(({ leftMs }) => leftMs)) };

  for (const limit of limits) {
    const hasExpired = sql`${resetsAt} <= now()`;
    const [counted] = await db.orm
      .insert(signInAttempts)
      .values({ key: limit.key, count: 1, resetsAt: sql`now() + make_interval(mins => ${limit.minutes})` })
      .onConflictDoUpdate({
        target: key,
        set: {
          count: sql`case when ${hasExpired} then 1 else ${count} + 1 end`,
          resetsAt: sql`case when ${hasExpired} then excluded.resets_at else ${resetsAt} end`,
        },
      })
      .returning(counter);
    if (counted && counted.count > limit.most) return { retryAfterMs: counted.leftMs };
  }
  return {
    async succeed() {
      // One row at a time, so that two sign-ins cannot deadlock.
      for (const limit of limits) {
        await db.orm
          .update(signInAttempts)
          .set({ count: sql`greatest(0, ${count} - 1)` })
          .where(sql`${key} = ${limit.key}`);
      }
    },
  };
}

/**
 * Forgets the wrong guesses at an account's password, once it has a new one. The count of the address alone stays, or a
 * member with a link could win themselves more guesses at other accounts.
 */
export async function forgetAttemptsAt({ db }: Services, address: string, account: string): Promise<void> {
  for (const limit of limitsOf(address, account).filter(({ isOfAccount }) => isOfAccount))
    await db.orm.delete(signInAttempts).where(sql`${key} = ${limit.key}`);
}

export async function forgetOldAttempts({ db }: Services): Promise<void> {
  await db.orm.delete(signInAttempts).where(lt(resetsAt, sql`now()`));
}
