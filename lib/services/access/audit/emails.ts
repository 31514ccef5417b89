import { type SQL, sql } from "drizzle-orm";
import { auditAction, auditActorAndAction, auditActorId, auditEntries, users } from "@/db/schema";

/** An actor's email address. A member who has been removed is known by the entry that says that they joined. */
export function emailOf(actorId: SQL): SQL<string | null> {
  return sql`coalesce(
    (select email from ${users} where ${users.id} = ${actorId}),
    (select record -> 'details' ->> 'email' from ${auditEntries} where ${auditActorAndAction} = ${actorId} || ' joinTeam' limit 1))`;
}

/** The ids of everyone who has had this address. Someone who is removed and joins again gets a new id. */
export function idsOfEmail(email: string): SQL<string[]> {
  return sql`array(
    select id from ${users} where email = ${email}
    union select ${auditActorId} from ${auditEntries}
    where ${auditAction} = 'joinTeam' and record -> 'details' ->> 'email' = ${email})`;
}
