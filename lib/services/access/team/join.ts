import { randomUUID } from "node:crypto";
import { hashPassword } from "better-auth/crypto";
import { and, eq } from "drizzle-orm";
import { z } from "zod";
import type { Executor } from "@/db/database";
import { invitations } from "@/db/schema";
import type { Invitation } from "@/lib/domain/access/team";
import { newPassword } from "@/lib/services/access/auth/fields";
import { actorOf, insertMember } from "@/lib/services/access/auth/insert-member";
import { hashSecret } from "@/lib/services/access/auth/secret";
import { audit } from "@/lib/services/shared/audit";
import type { Services } from "@/lib/services/shared/context";
import { ServiceError } from "@/lib/services/shared/errors";
import { actorName } from "@/lib/services/shared/fields";
import { parse } from "@/lib/services/shared/parse";
import { isOpenInvitation } from "./invitations";
import { lockTeam } from "./members";

const joinInput = z.object({ token: z.string(), name: actorName, password: newPassword });

type Offer = Omit<Invitation, "expiresAt">;

async function offerOf(executor: Executor, token: string): Promise<Offer | undefined> {
  const { id, email, role, createdBy } = invitations;
  const [offer] = await executor
    .select({ id, email, role, createdBy })
    .from(invitations)
    .where(and(eq(invitations.tokenHash, hashSecret(token)), isOpenInvitation));
  return offer;
}

async function requireOffer(executor: Executor, token: string): Promise<Offer> {
  const offer = await offerOf(executor, token);
  if (offer) return offer;
  throw new ServiceError(
    "forbidden",
    "This invitation has been used, revoked or has expired. Ask an admin for a new one.",
  );
}

export function findInvitation({ db }: Services, token: string): Promise<Offer | undefined> {
  return offerOf(db.orm, token);
}

/** The link's token is the authority. */
export async function acceptInvitation({ db, wake }: Services, input: unknown): Promise<{ email: string }> {
  const { token, name, password } = parse(joinInput, input);
  // Checked before the slow hash as well, so that a stranger cannot make us compute it.
  await requireOffer(db.orm, token);
  const passwordHash = await hashPassword(password);
  const email = await db.transaction(async (tx) => {
    await lockTeam(tx);
    const { id: invitationId, email, role } = await requireOffer(tx, token);
    const person = { id: randomUUID(), name, email, role };
    await insertMember(tx, person, passwordHash);
    await audit(tx, actorOf(person), { name: "joinTeam", input: { email, role, invitationId, method: "password" } });
    return email;
  });
  wake(["events"]);
  return { email };
}
