import { eq, isNotNull, ne, sql } from "drizzle-orm";
import { prices, rules } from "@/db/schema";
import { MAX_PRICES } from "@/lib/contract/engine/codes";
import { priceOperations } from "@/lib/contract/engine/usage";
import type { AnswerOf } from "@/lib/contract/operations";
import type { PriceRecord } from "@/lib/domain/engine/model/usage";
import { iso } from "@/lib/domain/shared/time";
import { authorise } from "@/lib/services/shared/authorise";
import { runCommand } from "@/lib/services/shared/command";
import type { Caller } from "@/lib/services/shared/context";
import { ServiceError } from "@/lib/services/shared/errors";
import { parse } from "@/lib/services/shared/parse";

const toPrice = (price: PriceRecord): AnswerOf<"setPrice"> => ({ ...price, updatedAt: iso(price.updatedAt) });

export async function listPrices(caller: Caller): Promise<AnswerOf<"listPrices">> {
  authorise(caller, "read");
  return { items: (await caller.db.orm.select().from(prices).orderBy(prices.model)).map(toPrice) };
}

export async function setPrice(caller: Caller, given: unknown): Promise<AnswerOf<"setPrice">> {
  authorise(caller, "administer");
  const input = parse(priceOperations.setPrice.input, given);
  return runCommand(caller, { name: "setPrice", input }, async (tx) => {
    await tx.execute(sql`select pg_advisory_xact_lock(hashtextextended('pausepoint.prices', 0))`);
    if ((await tx.$count(prices, ne(prices.model, input.model))) >= MAX_PRICES)
      throw new ServiceError("conflict", `A project can have ${MAX_PRICES} prices. Remove one first.`);
    const price = { ...input, updatedAt: sql`clock_timestamp()` };
    const [stored] = await tx
      .insert(prices)
      .values(price)
      .onConflictDoUpdate({ target: prices.model, set: price })
      .returning();
    // A rule that still meets a model without a price says so again, and names that model.
    await tx.update(rules).set({ problem: null }).where(isNotNull(rules.problem));
    return toPrice(stored as PriceRecord);
  });
}

export async function removePrice(caller: Caller, given: unknown): Promise<AnswerOf<"removePrice">> {
  authorise(caller, "administer");
  const input = parse(priceOperations.removePrice.input, given);
  return runCommand(caller, { name: "removePrice", input }, async (tx) => {
    const removed = await tx.delete(prices).where(eq(prices.model, input.model)).returning({ model: prices.model });
    if (removed.length === 0) throw new ServiceError("not_found", `model: "${input.model}" has no price.`);
    return input;
  });
}
