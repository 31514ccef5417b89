import * as actions from "@/lib/actions/reviews";
import type { Command } from "@/lib/client/shared/command";
import type { ApiRequest } from "@/lib/contract/request";
import type { FixCheck, Review, ReviewAction, ReviewNote } from "@/lib/domain/assurance/reviews/views";

type OfReview<Input, Answer> = Command<{ holdId: string } & Input, Answer>;
type NoteRef = { noteId: string; version: number };
type ActionRef = { actionId: string; version: number };
export type ActionFields = { text: string; owner: string; link: string };

function to(holdId: string, path: string, body: object, method: ApiRequest["method"] = "POST"): ApiRequest {
  return { method, path: `/holds/${holdId}/review${path}`, body };
}

export const openReview: OfReview<object, Review> = {
  action: actions.openReviewAction,
  request: ({ holdId }) => to(holdId, "/open", {}),
};

export const closeReview: OfReview<object, Review> = {
  action: actions.closeReviewAction,
  request: ({ holdId }) => to(holdId, "/close", {}),
};

export const editSummary: OfReview<{ summary: string; version: number }, Review> = {
  action: actions.editReviewSummaryAction,
  request: ({ holdId, ...body }) => to(holdId, "", body, "PATCH"),
};

export const checkFix: OfReview<Pick<FixCheck, "agent" | "kind"> & { outlastLeases: boolean }, Review> = {
  action: actions.checkFixAction,
  request: ({ holdId, ...body }) => to(holdId, "/checks", body),
};

export const addNote: OfReview<{ at: string; text: string }, ReviewNote> = {
  action: actions.addReviewNoteAction,
  request: ({ holdId, ...body }) => to(holdId, "/notes", body),
};

export const editNote: OfReview<NoteRef & { at?: string; text: string }, ReviewNote> = {
  action: actions.editReviewNoteAction,
  request: ({ holdId, noteId, ...body }) => to(holdId, `/notes/${noteId}`, body, "PATCH"),
};

export const removeNote: OfReview<NoteRef, { id: string }> = {
  action: actions.removeReviewNoteAction,
  request: ({ holdId, noteId, ...body }) => to(holdId, `/notes/${noteId}/remove`, body),
};

export const addAction: OfReview<ActionFields, ReviewAction> = {
  action: actions.addActionItemAction,
  request: ({ holdId, ...body }) => to(holdId, "/actions", body),
};

export const editAction: OfReview<ActionRef & (ActionFields | { done: boolean }), ReviewAction> = {
  action: actions.editActionItemAction,
  request: ({ holdId, actionId, ...body }) => to(holdId, `/actions/${actionId}`, body, "PATCH"),
};

export const removeAction: OfReview<ActionRef, { id: string }> = {
  action: actions.removeActionItemAction,
  request: ({ holdId, actionId, ...body }) => to(holdId, `/actions/${actionId}/remove`, body),
};
