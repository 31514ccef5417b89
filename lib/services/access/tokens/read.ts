import { desc, sql } from "drizzle-orm";
import { tokens } from "@/db/schema";
import { type TokenView, tokenOperations } from "@/lib/contract/access/tokens";
import { authorise } from "@/lib/services/shared/authorise";
import type { Caller } from "@/lib/services/shared/context";
import { parse } from "@/lib/services/shared/parse";

export function viewToken(row: typeof tokens.$inferSelect): TokenView {
  return {
    id: row.id,
    name: row.name,
    role: row.role,
    agents: row.agents,
    createdAt: row.createdAt.toISOString(),
    createdBy: row.createdBy,
    revokedAt: row.revokedAt?.toISOString() ?? null,
    revokedBy: row.revokedBy,
  };
}

/** Newest first, revoked ones included. */
export async function listTokens(
  caller: Caller,
  input: unknown = {},
): Promise<{ items: TokenView[]; nextCursor: string | null }> {
  authorise(caller, "administer");
  const { limit, cursor } = parse(tokenOperations.listTokens.input, input);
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
