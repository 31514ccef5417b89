import { getDrillCalendar } from "@/lib/services/assurance/drill-calendar/get";
import { createSchedule } from "@/lib/services/assurance/drill-schedules/create";
import { createSchedules, planSchedules } from "@/lib/services/assurance/drill-schedules/create-many";
import { deleteSchedule } from "@/lib/services/assurance/drill-schedules/delete";
import { editSchedule } from "@/lib/services/assurance/drill-schedules/edit";
import { listSchedules, previewSchedule } from "@/lib/services/assurance/drill-schedules/read";
import { answerRestoreCheck, fetchRestoreCheck } from "@/lib/services/assurance/drills/dry-resume-checks";
import { getDrill, listDrills } from "@/lib/services/assurance/drills/read";
import { startDrill } from "@/lib/services/assurance/drills/start";
import { stopDrill } from "@/lib/services/assurance/drills/stop";
import { forecastScopes } from "@/lib/services/assurance/forecast/get";
import { exportHistory, getHistoryChoices, listHistory } from "@/lib/services/assurance/history/read";
import { addActionItem, editActionItem, removeActionItem } from "@/lib/services/assurance/reviews/actions";
import { checkFix } from "@/lib/services/assurance/reviews/check-fix";
import { editReviewSummary } from "@/lib/services/assurance/reviews/edit-summary";
import { getFollowUps } from "@/lib/services/assurance/reviews/follow-ups";
import { getReview, getReviewAsMarkdown } from "@/lib/services/assurance/reviews/get";
import { addReviewNote, editReviewNote, removeReviewNote } from "@/lib/services/assurance/reviews/notes";
import { closeReview, openReview } from "@/lib/services/assurance/reviews/open-and-close";
import { listFailedResumes, resolveFailedResume } from "@/lib/services/assurance/trust/failed-resumes";
import { getAgentTrust, getTrust } from "@/lib/services/assurance/trust/get";
import { getVerdictSlices, listVerdictHistory } from "@/lib/services/assurance/trust/history";
import { type Handlers, streamed } from "@/server/api/shared/handlers";

export const assuranceHandlers = {
  createSchedule,
  createSchedules,
  planSchedules,
  listSchedules,
  previewSchedule,
  editSchedule,
  deleteSchedule,
  getDrillCalendar,

  startDrill,
  listDrills,
  getDrill,
  stopDrill,
  fetchRestoreCheck,
  answerRestoreCheck,

  listHistory,
  exportHistory: streamed(exportHistory),
  getHistoryChoices,

  getReview,
  getReviewAsMarkdown,
  editReviewSummary,
  openReview,
  closeReview,
  checkFix,
  addReviewNote,
  editReviewNote,
  removeReviewNote,
  addActionItem,
  editActionItem,
  removeActionItem,
  getFollowUps,

  getTrust,
  getAgentTrust,
  listVerdictHistory,
  getVerdictSlices,
  listFailedResumes,
  resolveFailedResume,
  forecastScopes,
} satisfies Partial<Handlers>;
