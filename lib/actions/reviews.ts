"use server";

import { act } from "@/lib/actions/shared/act";
import { addActionItem, editActionItem, removeActionItem } from "@/lib/services/assurance/reviews/actions";
import { checkFix } from "@/lib/services/assurance/reviews/check-fix";
import { editReviewSummary } from "@/lib/services/assurance/reviews/edit-summary";
import { addReviewNote, editReviewNote, removeReviewNote } from "@/lib/services/assurance/reviews/notes";
import { closeReview, openReview } from "@/lib/services/assurance/reviews/open-and-close";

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
