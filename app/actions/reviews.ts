"use server";

import { act } from "@/app/_server/act";
import { addActionItem, editActionItem, removeActionItem } from "@/lib/services/reviews/actions";
import { checkFix } from "@/lib/services/reviews/check-fix";
import { closeReview } from "@/lib/services/reviews/close";
import { editReviewSummary } from "@/lib/services/reviews/edit-summary";
import { addReviewNote, editReviewNote, removeReviewNote } from "@/lib/services/reviews/notes";
import { openReview } from "@/lib/services/reviews/open";

export async function openReviewAction(input: unknown, key: string) {
  return act(openReview, input, key);
}

export async function closeReviewAction(input: unknown, key: string) {
  return act(closeReview, input, key);
}

export async function editReviewSummaryAction(input: unknown, key: string) {
  return act(editReviewSummary, input, key);
}

export async function addReviewNoteAction(input: unknown, key: string) {
  return act(addReviewNote, input, key);
}

export async function editReviewNoteAction(input: unknown, key: string) {
  return act(editReviewNote, input, key);
}

export async function removeReviewNoteAction(input: unknown, key: string) {
  return act(removeReviewNote, input, key);
}

export async function addActionItemAction(input: unknown, key: string) {
  return act(addActionItem, input, key);
}

export async function editActionItemAction(input: unknown, key: string) {
  return act(editActionItem, input, key);
}

export async function removeActionItemAction(input: unknown, key: string) {
  return act(removeActionItem, input, key);
}

export async function checkFixAction(input: unknown, key: string) {
  return act(checkFix, input, key);
}
