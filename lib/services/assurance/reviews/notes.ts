import { z } from "zod";
import { reviewNotes } from "@/db/schema";
import type { ReviewNote } from "@/lib/domain/assurance/reviews/views";
import { refOf } from "@/lib/domain/shared/actors";
import { authorise } from "@/lib/services/shared/authorise";
import { runCommand } from "@/lib/services/shared/command";
import type { Caller } from "@/lib/services/shared/context";
import { id, time } from "@/lib/services/shared/fields";
import { parse } from "@/lib/services/shared/parse";
import { toNote } from "./views";
import { itemText, lockOpenReview, now, only, requireLatestItem, requireRoom, version } from "./writing";

export const addNoteInput = z.strictObject({ holdId: id, at: time, text: itemText });
export const removeNoteInput = z.strictObject({ holdId: id, noteId: id, version });
export const editNoteInput = removeNoteInput.extend({ at: time.optional(), text: itemText.optional() });

export async function addReviewNote(caller: Caller, given: unknown): Promise<ReviewNote> {
  authorise(caller, "operate");
  const input = parse(addNoteInput, given);
  return runCommand(caller, { name: "addReviewNote", input }, async (tx) => {
    await lockOpenReview(tx, caller, input.holdId);
    await requireRoom(tx, reviewNotes, "note", input.holdId);
    const note = { ...input, createdAt: now, createdBy: refOf(caller.actor) };
    return toNote(only(await tx.insert(reviewNotes).values(note).returning()));
  });
}

export async function editReviewNote(caller: Caller, given: unknown): Promise<ReviewNote> {
  authorise(caller, "operate");
  const input = parse(editNoteInput, given);
  return runCommand(caller, { name: "editReviewNote", input }, async (tx) => {
    await lockOpenReview(tx, caller, input.holdId);
    const thisNote = await requireLatestItem(tx, reviewNotes, "note", { ...input, id: input.noteId });
    const change = { at: input.at, text: input.text, version: input.version + 1, editedBy: refOf(caller.actor) };
    return toNote(only(await tx.update(reviewNotes).set(change).where(thisNote).returning()));
  });
}

export async function removeReviewNote(caller: Caller, given: unknown): Promise<{ id: string }> {
  authorise(caller, "operate");
  const input = parse(removeNoteInput, given);
  return runCommand(caller, { name: "removeReviewNote", input }, async (tx) => {
    await lockOpenReview(tx, caller, input.holdId);
    await tx
      .delete(reviewNotes)
      .where(await requireLatestItem(tx, reviewNotes, "note", { ...input, id: input.noteId }));
    return { id: input.noteId };
  });
}
