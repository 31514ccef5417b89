import { randomUUID } from "node:crypto";
import { and, eq } from "drizzle-orm";
import type { Executor } from "@/db/database";
import { accounts, invitations, removedMembers, users } from "@/db/schema";
import type { SsoRefusal } from "@/lib/domain/access/team";
import { emailAddress } from "@/lib/services/access/auth/fields";
import { actorOf, insertMember, type Person } from "@/lib/services/access/auth/insert-member";
import { audit } from "@/lib/services/shared/audit";
import type { Services } from "@/lib/services/shared/context";
import { actorName } from "@/lib/services/shared/fields";
import { isOpenInvitation } from "./invitations";
import { lockTeam } from "./members";

/** Someone whom the provider has signed in. */
export interface Identity {
  issuer: string;
  subject: string;
  /** Only if the provider vouches for it. */
  email: unknown;
  name: unknown;
}

/** Finds the member, or makes one of someone who is invited or whose domain may join. */
export function admit({ db }: Services, identity: Identity, joinDomains: string[]): Promise<Person | SsoRefusal> {
  return db.transaction(async (tx) => {
    await lockTeam(tx);
    const person = (await findLinked(tx, identity)) ?? (await link(tx, identity, joinDomains));
    if (typeof person === "string") return person;
    await audit(tx, actorOf(person), { name: "signIn", input: { email: person.email, method: "sso" } });
    return person;
  });
}

async function findLinked(tx: Executor, { issuer, subject }: Identity): Promise<Person | undefined> {
  const [found] = await tx
    .select()
    .from(accounts)
    .innerJoin(users, eq(users.id, accounts.userId))
    .where(and(eq(accounts.providerId, issuer), eq(accounts.accountId, subject)));
  return found?.users;
}

/** The address counts only the first time. After that the subject does, since an address can pass to someone else. */
async function link(tx: Executor, identity: Identity, joinDomains: string[]): Promise<Person | SsoRefusal> {
  const email = emailAddress.safeParse(identity.email).data;
  if (email === undefined) return "unverified";
  const [member] = await tx.select().from(users).where(eq(users.email, email));
  const person = member ?? (await join(tx, email, identity.name, joinDomains));
  if (!person) return "uninvited";
  if ((await tx.$count(accounts, and(eq(accounts.userId, person.id), eq(accounts.providerId, identity.issuer)))) > 0) {
    return "taken";
  }
  await tx
    .insert(accounts)
    .values({ id: randomUUID(), userId: person.id, providerId: identity.issuer, accountId: identity.subject });
  return person;
}

async function join(tx: Executor, email: string, name: unknown, joinDomains: string[]): Promise<Person | undefined> {
  const [invitation] = await tx
    .select()
    .from(invitations)
    .where(and(eq(invitations.email, email), isOpenInvitation));
  if (!invitation) {
    if (!joinDomains.some((domain) => email.endsWith(`@${domain}`))) return undefined;
    if ((await tx.$count(removedMembers, eq(removedMembers.email, email))) > 0) return undefined;
  }
  const role = invitation?.role ?? "viewer";
  const person = { id: randomUUID(), name: actorName.safeParse(name).data ?? email.slice(0, 100), email, role };
  await insertMember(tx, person);
  const input = { email, role, invitationId: invitation?.id, method: "sso" };
  await audit(tx, actorOf(person), { name: "joinTeam", input });
  return person;
}
