import { and, eq, isNull, sql } from "drizzle-orm";
import { z } from "zod";
import { tokens } from "@/db/schema";
import { refOf } from "@/lib/domain/access";
import { authorise } from "@/lib/services/authorise";
import type { Caller } from "@/lib/services/context";
import { ServiceError } from "@/lib/services/errors";
import { parse } from "@/lib/services/parse";
import { type TokenView, viewToken } from "./view";

export const revokeTokenInput = z.object({ id: z.uuid() });

/** Revoking again changes nothing: the first revocation stays on the record. */
export async function revokeToken(caller: Caller, input: unknown): Promise<TokenView> {
  authorise(caller, "administer");
  const { id } = parse(revokeTokenInput, input);
  const { orm } = caller.db;
  await orm
    .update(tokens)
    .set({ revokedAt: sql`now()`, revokedBy: refOf(caller.actor) })
    .where(and(eq(tokens.id, id), isNull(tokens.revokedAt)));
  const [row] = await orm.select().from(tokens).where(eq(tokens.id, id));
  if (!row) throw new ServiceError("not_found", `There is no token ${id}.`);
  return viewToken(row);
}
