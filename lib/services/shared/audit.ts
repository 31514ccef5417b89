import { type SQL, sql } from "drizzle-orm";
import type { Executor } from "@/db/database";
import { auditDrafts } from "@/db/schema";
import type { Actor } from "@/lib/domain/shared/actors";
import { type AuditedCommand, auditRecordOf, recordText } from "@/lib/domain/shared/audit";

/** A write to send along with others. It takes no lock: the database chains the entry as the transaction commits. */
export function auditWrite(actor: Actor, command: AuditedCommand, result?: unknown): SQL {
  return sql`insert into ${auditDrafts} (record) values (${recordText(auditRecordOf(actor, command, result))})`;
}

/** For a deed that does not go through `once`, such as signing in. */
export async function audit(executor: Executor, actor: Actor, command: AuditedCommand): Promise<void> {
  await executor.execute(auditWrite(actor, command));
}
