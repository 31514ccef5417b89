import { z } from "zod";
import { tokens } from "@/db/schema";
import { refOf, roles } from "@/lib/domain/access";
import { actorName } from "@/lib/services/auth/fields";
import { hashSecret, newSecret } from "@/lib/services/auth/secret";
import { authorise } from "@/lib/services/authorise";
import type { Caller } from "@/lib/services/context";
import { ServiceError } from "@/lib/services/errors";
import { parse } from "@/lib/services/parse";
import { type TokenView, viewToken } from "./view";

export const createTokenInput = z.strictObject({ name: actorName, role: z.enum(roles) });

/** The answer is the only place where the token itself ever appears. */
export async function createToken(caller: Caller, input: unknown): Promise<TokenView & { token: string }> {
  authorise(caller, "administer");
  const { name, role } = parse(createTokenInput, input);
  const { db, actor, idempotencyKey } = caller;
  const token = `pp_${newSecret()}`;
  const [row] = await db.orm
    .insert(tokens)
    .values({
      name,
      role,
      secretHash: hashSecret(token),
      requestHash: idempotencyKey === undefined ? null : hashSecret(`${actor.id}\n${idempotencyKey}`),
      createdBy: refOf(actor),
    })
    .onConflictDoNothing({ target: tokens.requestHash })
    .returning();
  if (!row) {
    throw new ServiceError(
      "conflict",
      "Idempotency-Key: this key has already created a token, which cannot be shown again. Revoke it and use a new key.",
    );
  }
  return { ...viewToken(row), token };
}
