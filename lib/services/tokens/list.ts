import { desc, sql } from "drizzle-orm";
import { z } from "zod";
import { tokens } from "@/db/schema";
import { authorise } from "@/lib/services/authorise";
import type { Caller } from "@/lib/services/context";
import { parse } from "@/lib/services/parse";
import { type TokenView, viewToken } from "./view";

export const listTokensInput = z.object({
  limit: z.coerce.number().int().min(1).max(500).default(100),
  cursor: z.uuid().optional(),
});

/** Newest first, revoked ones included. */
export async function listTokens(
  caller: Caller,
  input: unknown = {},
): Promise<{ items: TokenView[]; nextCursor: string | null }> {
  authorise(caller, "administer");
  const { limit, cursor } = parse(listTokensInput, input);
  const afterCursor = sql`(created_at, id) < (select created_at, id from ${tokens} where id = ${cursor})`;
  const rows = await caller.db.orm
    .select()
    .from(tokens)
    .where(cursor ? afterCursor : undefined)
    .orderBy(desc(tokens.createdAt), desc(tokens.id))
    .limit(limit + 1);
  const items = rows.slice(0, limit).map(viewToken);
  return { items, nextCursor: rows.length > limit ? (items.at(-1)?.id ?? null) : null };
}
