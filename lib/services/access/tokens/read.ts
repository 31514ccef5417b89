import { desc, sql } from "drizzle-orm";
import { z } from "zod";
import { tokens } from "@/db/schema";
import { roles } from "@/lib/domain/shared/actors";
import { authorise } from "@/lib/services/shared/authorise";
import type { Caller } from "@/lib/services/shared/context";
import { parse } from "@/lib/services/shared/parse";

const actor = z.object({ kind: z.enum(["user", "token", "system"]), id: z.string(), name: z.string() });

export const tokenView = z.object({
  id: z.uuid(),
  name: z.string(),
  role: z.enum(roles),
  agents: z.array(z.string()).nullable(),
  createdAt: z.iso.datetime(),
  createdBy: actor,
  revokedAt: z.iso.datetime().nullable(),
  revokedBy: actor.nullable(),
});

export type TokenView = z.infer<typeof tokenView>;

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
