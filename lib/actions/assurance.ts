"use server";

import { createSchedule } from "@/lib/services/assurance/drill-schedules/create";
import { createSchedules } from "@/lib/services/assurance/drill-schedules/create-many";
import { deleteSchedule } from "@/lib/services/assurance/drill-schedules/delete";
import { editSchedule } from "@/lib/services/assurance/drill-schedules/edit";
import { startDrill } from "@/lib/services/assurance/drills/start";
import { stopDrill } from "@/lib/services/assurance/drills/stop";
import { addActionItem, editActionItem, removeActionItem } from "@/lib/services/assurance/reviews/actions";
import { checkFix } from "@/lib/services/assurance/reviews/check-fix";
import { editReviewSummary } from "@/lib/services/assurance/reviews/edit-summary";
import { addReviewNote, editReviewNote, removeReviewNote } from "@/lib/services/assurance/reviews/notes";
import { closeReview, openReview } from "@/lib/services/assurance/reviews/open-and-close";
import { resolveFailedResume } from "@/lib/services/assurance/trust/failed-resumes";
import { action } from "./shared/action";

// Drills and trust
export const startDrillAction = action<"startDrill">(startDrill);
export const stopDrillAction = action<"stopDrill">(stopDrill);
export const createScheduleAction = action<"createSchedule">(createSchedule);
export const createSchedulesAction = action<"createSchedules">(createSchedules);
export const editScheduleAction = action<"editSchedule">(editSchedule);
export const deleteScheduleAction = action<"deleteSchedule">(deleteSchedule);
export const resolveFailedResumeAction = action<"resolveFailedResume">(resolveFailedResume);

// Reviews
export const openReviewAction = action<"openReview">(openReview);
export const closeReviewAction = action<"closeReview">(closeReview);
export const editReviewSummaryAction = action<"editReviewSummary">(editReviewSummary);
export const checkFixAction = action<"checkFix">(checkFix);
export const addReviewNoteAction = action<"addReviewNote">(addReviewNote);
export const editReviewNoteAction = action<"editReviewNote">(editReviewNote);
export const removeReviewNoteAction = action<"removeReviewNote">(removeReviewNote);
export const addActionItemAction = action<"addActionItem">(addActionItem);
export const editActionItemAction = action<"editActionItem">(editActionItem);
export const removeActionItemAction = action<"removeActionItem">(removeActionItem);
