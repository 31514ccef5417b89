import { and, desc, eq, sql } from "drizzle-orm";
import { auditAction, auditEntries } from "@/db/schema";
import type { AuditRecord } from "@/lib/contract/shared/audit";
import { type EditCommand, editOperations, type LastEdit } from "@/lib/contract/shared/edits";
import { type Permission, refOf } from "@/lib/domain/shared/actors";
import { iso } from "@/lib/domain/shared/time";
import { authorise } from "@/lib/services/shared/authorise";
import type { Caller } from "@/lib/services/shared/context";
import { parse } from "@/lib/services/shared/parse";
import { trailOf } from "./filters";

const MOST_EDITS_READ = 100;

/** The field of each command that says what it edited, and the permission that the command needs. */
const commands: Record<EditCommand, { subject: string | null; needs: Permission }> = {
  amendHold: { subject: "holdId", needs: "operate" },
  changeAlertDestination: { subject: "destinationId", needs: "administer" },
  changeRole: { subject: "id", needs: "administer" },
  configureAgent: { subject: "agent", needs: "operate" },
  configureFleet: { subject: null, needs: "administer" },
  configureTrimming: { subject: null, needs: "administer" },
  editActionItem: { subject: "actionId", needs: "operate" },
  editDrillSchedule: { subject: "scheduleId", needs: "operate" },
  editReviewNote: { subject: "noteId", needs: "operate" },
  editReviewSummary: { subject: "holdId", needs: "operate" },
  editRule: { subject: "ruleId", needs: "operate" },
};

function sets({ details, omitted, reason }: AuditRecord, field: string): boolean {
  // A hold's reason is kept as the entry's own, where clearing it looks like leaving it out. An entry that set neither
  // the end time nor the lock can only have been about the reason.
  if (field === "reason") return reason !== null || !("endsAt" in details || "locked" in details);
  return Object.hasOwn(details, field) || omitted.includes(field);
}

/** Labels the other side of a conflict. The rest of the audit trail is for admins, so it gives only a name and a time. */
export async function getLastEdit(caller: Caller, given: unknown): Promise<LastEdit> {
  authorise(caller, "operate");
  const { command, id = "", field } = parse(editOperations.getLastEdit.input, given);
  const { subject, needs } = commands[command];
  authorise(caller, needs);
  const isAboutIt = subject === null ? undefined : sql`record -> 'details' ->> ${subject}::text = ${id}`;
  const entries = await caller.db.orm
    .select({ at: auditEntries.at, record: auditEntries.record })
    .from(auditEntries)
    .where(and(eq(auditAction, command), isAboutIt, trailOf(caller)))
    .orderBy(desc(auditEntries.number))
    .limit(MOST_EDITS_READ);
  const last = entries.find(({ record }) => sets(record, field));
  return { edit: last ? { by: refOf(last.record.actor), at: iso(last.at) } : null };
}
