import { reviewNotes } from "@/db/schema";
import { type ReviewNote, reviewOperations } from "@/lib/contract/assurance/reviews";
import { refOf } from "@/lib/domain/shared/actors";
import { iso } from "@/lib/domain/shared/time";
import { authorise } from "@/lib/services/shared/authorise";
import { runCommand } from "@/lib/services/shared/command";
import type { Caller } from "@/lib/services/shared/context";
import { parse } from "@/lib/services/shared/parse";
import { requireUnchanged } from "@/lib/services/shared/unchanged";
import { toNote } from "./views";
import { lockOpenReview, now, only, requireLatestItem, requireRoom } from "./writing";

export async function addReviewNote(caller: Caller, given: unknown): Promise<ReviewNote> {
  authorise(caller, "operate");
  const input = parse(reviewOperations.addReviewNote.input, given);
  return runCommand(caller, { name: "addReviewNote", input }, async (tx) => {
    await lockOpenReview(tx, caller, input.holdId);
    await requireRoom(tx, reviewNotes, "note", input.holdId);
    const note = { ...input, createdAt: now, createdBy: refOf(caller.actor) };
    return toNote(only(await tx.insert(reviewNotes).values(note).returning()));
  });
}

export async function editReviewNote(caller: Caller, given: unknown): Promise<ReviewNote> {
  authorise(caller, "operate");
  const input = parse(reviewOperations.editReviewNote.input, given);
  return runCommand(caller, { name: "editReviewNote", input }, async (tx) => {
    await lockOpenReview(tx, caller, input.holdId);
    const thisNote = await requireLatestItem(tx, reviewNotes, "note", { ...input, id: input.noteId });
    const stored = toNote(only(await tx.select().from(reviewNotes).where(thisNote)));
    requireUnchanged(input.expected, stored, { text: input.text, at: iso(input.at ?? null) });
    const change = { at: input.at, text: input.text, version: stored.version + 1, editedBy: refOf(caller.actor) };
    return toNote(only(await tx.update(reviewNotes).set(change).where(thisNote).returning()));
  });
}

export async function removeReviewNote(caller: Caller, given: unknown): Promise<{ id: string }> {
  authorise(caller, "operate");
  const input = parse(reviewOperations.removeReviewNote.input, given);
  return runCommand(caller, { name: "removeReviewNote", input }, async (tx) => {
    await lockOpenReview(tx, caller, input.holdId);
    await tx
      .delete(reviewNotes)
      .where(await requireLatestItem(tx, reviewNotes, "note", { ...input, id: input.noteId }));
    return { id: input.noteId };
  });
}
