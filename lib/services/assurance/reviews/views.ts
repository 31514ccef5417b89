import type { reviewActions, reviewNotes } from "@/db/schema";
import type { ReviewAction, ReviewNote } from "@/lib/contract/assurance/reviews";
import { iso } from "@/lib/domain/shared/time";

export function toNote(row: typeof reviewNotes.$inferSelect): ReviewNote {
  const { id, at, text, version, createdAt, createdBy, editedBy } = row;
  return { id, at: iso(at), text, version, createdAt: iso(createdAt), createdBy, editedBy };
}

export function toAction(row: typeof reviewActions.$inferSelect): ReviewAction {
  return { ...row, createdAt: iso(row.createdAt), doneAt: iso(row.doneAt) };
}
