import { Readable } from "node:stream";
import { z } from "zod";
import { exportHistory, getHistoryChoices, listHistory, listHistoryInput } from "@/lib/services/assurance/history/read";
import { historyFilters } from "@/lib/services/assurance/history/rows";
import * as actions from "@/lib/services/assurance/reviews/actions";
import { checkFix, checkFixInput } from "@/lib/services/assurance/reviews/check-fix";
import { editReviewSummary, editSummaryInput } from "@/lib/services/assurance/reviews/edit-summary";
import { getFollowUps } from "@/lib/services/assurance/reviews/follow-ups";
import { getReview, getReviewAsMarkdown } from "@/lib/services/assurance/reviews/get";
import * as notes from "@/lib/services/assurance/reviews/notes";
import { closeReview, openReview } from "@/lib/services/assurance/reviews/open-and-close";
import { holdInput } from "@/lib/services/engine/holds/read";
import { pageOf } from "@/server/api/answers/common";
import { actionItem, followUps, historyRow, removed, review, reviewNote } from "@/server/api/answers/reviews";
import { type RouteSpec, route, textRoute } from "@/server/api/shared/route";
import { createRouter } from "@/server/api/shared/router";

export const reviewRoutes = createRouter();

const nothing = z.object({});

route(
  reviewRoutes,
  {
    method: "get",
    path: "/history",
    summary: "List holds and kills, newest first",
    input: listHistoryInput,
    answer: pageOf(historyRow),
  },
  listHistory,
);
textRoute(
  reviewRoutes,
  { path: "/history.csv", summary: "Export the history", input: historyFilters, type: "text/csv" },
  (caller, input) =>
    Readable.toWeb(Readable.from(exportHistory(caller, input), { objectMode: false })) as ReadableStream,
);
route(
  reviewRoutes,
  {
    method: "get",
    path: "/dashboard/history-choices",
    summary: "For the dashboard, and may change: what the history's filters offer",
    input: nothing,
  },
  getHistoryChoices,
);
route(
  reviewRoutes,
  {
    method: "get",
    path: "/follow-ups",
    summary: "List open reviews, open action items and recurring findings",
    input: nothing,
    answer: followUps,
  },
  getFollowUps,
);

function ofReview<Answer>(
  method: RouteSpec["method"],
  path: string,
  summary: string,
  input: z.ZodObject,
  answer: z.ZodType<Answer>,
): RouteSpec<Answer> {
  return { method, path: `/holds/{holdId}/review${path}`, summary, input, answer };
}

route(reviewRoutes, ofReview("get", "", "Get a hold's review", holdInput, review), getReview);
textRoute(
  reviewRoutes,
  { path: "/holds/{holdId}/review.md", summary: "Export a hold's review", input: holdInput, type: "text/markdown" },
  getReviewAsMarkdown,
);
route(reviewRoutes, ofReview("patch", "", "Write a review's summary", editSummaryInput, review), editReviewSummary);
route(reviewRoutes, ofReview("post", "/open", "Open a review, or open it again", holdInput, review), openReview);
route(reviewRoutes, ofReview("post", "/close", "Close a review", holdInput, review), closeReview);
route(
  reviewRoutes,
  { ...ofReview("post", "/checks", "Check the fix with a drill", checkFixInput, review), status: 201 },
  checkFix,
);

route(
  reviewRoutes,
  { ...ofReview("post", "/notes", "Pin a note to a moment", notes.addNoteInput, reviewNote), status: 201 },
  notes.addReviewNote,
);
route(
  reviewRoutes,
  ofReview("patch", "/notes/{noteId}", "Change a note", notes.editNoteInput, reviewNote),
  notes.editReviewNote,
);
route(
  reviewRoutes,
  ofReview("post", "/notes/{noteId}/remove", "Remove a note", notes.removeNoteInput, removed),
  notes.removeReviewNote,
);

route(
  reviewRoutes,
  { ...ofReview("post", "/actions", "Add an action item", actions.addActionInput, actionItem), status: 201 },
  actions.addActionItem,
);
route(
  reviewRoutes,
  ofReview(
    "patch",
    "/actions/{actionId}",
    "Change an action item, or tick it off",
    actions.editActionInput,
    actionItem,
  ),
  actions.editActionItem,
);
route(
  reviewRoutes,
  ofReview("post", "/actions/{actionId}/remove", "Remove an action item", actions.removeActionInput, removed),
  actions.removeActionItem,
);
