/** A hold's report, with what people have written about it. */

import { z } from "zod";
import { oneHold } from "@/lib/contract/engine/holds";
import { actor, count, removed, time, uuid } from "@/lib/contract/shared/answers";
import { agentName, expected, exportTimeZone, id, instant, nothing, text } from "@/lib/contract/shared/inputs";
import type { Operations } from "@/lib/contract/shared/operation";
import { drillKind, drillStatus, optionFields } from "./drills";
import { findingCode, holdReport, reviewedHold } from "./report";

export const reviewStatus = z
  .enum(["none", "open", "closed"])
  .describe("`none`: the figures and findings are there, but nobody has begun to write.");
export type ReviewStatus = z.infer<typeof reviewStatus>;

const versionedText = z.object({
  text: z.string(),
  version: count.describe("A change must name this version, and is refused with `conflict` if it is not the latest."),
  editedBy: actor.nullable(),
});
const written = z.object({ id: uuid, ...versionedText.shape, createdBy: actor, createdAt: time });

const reviewNote = written.extend({ at: time.describe("The moment that it is pinned to.") }).meta({ id: "ReviewNote" });
export type ReviewNote = z.infer<typeof reviewNote>;

const actionItem = written
  .extend({
    holdId: uuid,
    owner: z.string().nullable(),
    link: z.string().nullable().describe("Its page in the team's tracker."),
    doneAt: time.nullable(),
  })
  .meta({ id: "ActionItem" });
export type ReviewAction = z.infer<typeof actionItem>;

const checkedFinding = z.object({
  code: findingCode,
  title: z.string(),
  result: z
    .enum(["passed", "failed", "not_exercised"])
    .describe(
      "`not_exercised`: the drill did not put the agent where the finding arose, so it shows nothing either way.",
    ),
  message: z.string(),
});
export type CheckedFinding = z.infer<typeof checkedFinding>;

const fixCheck = z
  .object({
    drillId: uuid,
    agent: z.string(),
    kind: drillKind,
    status: drillStatus.describe("`passed` only if the drill passed, and so did each of `findings`."),
    drillStatus,
    findings: z.array(checkedFinding).describe("The review's findings about this agent. Empty while the drill runs."),
    summary: z.string().nullable().describe("What the drill showed, once it has ended."),
    startedBy: actor,
    startedAt: time,
  })
  .describe("A drill that was run to check the fix.");
export type FixCheck = z.infer<typeof fixCheck>;

const review = holdReport
  .extend({
    status: reviewStatus,
    openedAt: time.nullable(),
    openedBy: actor.nullable(),
    closedAt: time.nullable(),
    closedBy: actor.nullable(),
    summary: versionedText,
    draftSummary: z.string().describe("Written from the records. It stands in for a summary that nobody has written."),
    notes: z.array(reviewNote),
    actions: z.array(actionItem),
    checks: z.array(fixCheck).describe("Newest first."),
  })
  .meta({ id: "Review" });
export type Review = z.infer<typeof review>;

const openReview = z.object({ hold: reviewedHold, openedAt: time, openedBy: actor, findings: z.array(findingCode) });

const recurringFinding = z.object({
  code: findingCode,
  agent: z.string(),
  holds: count,
  lastHoldId: uuid,
  lastAt: time,
});
export type RecurringFinding = z.infer<typeof recurringFinding>;

const total = count.describe("How many there are in all. `items` holds the first of them.");

const followUps = z.object({
  reviews: z.object({ items: z.array(openReview), total }),
  actions: z.object({ items: z.array(actionItem.extend({ hold: reviewedHold })), total }),
  recurring: z
    .object({ items: z.array(recurringFinding), days: count })
    .describe("Findings that one agent has had in two or more holds within `days`."),
});
export type FollowUps = z.infer<typeof followUps>;

const version = z.int().min(0).describe("The version of what you are changing, as you last read it.");
const versionUnlessExpected = version
  .optional()
  .describe("The version that you last read. Without it, give `expected`.");
const itemText = text(2000).trim().min(1, "must not be empty");

/** A form's empty field clears it, as null does. */
const clearable = (field: z.ZodString) =>
  field
    .nullable()
    .transform((value) => value || null)
    .optional();

/** The link becomes an `href`, where any other scheme could run a script. */
const isWebAddress = (value: string) => /^https?:\/\/[^\s\p{Cc}]+$/iu.test(value) && URL.canParse(value);

const actionDetails = {
  owner: clearable(text(200).trim()),
  link: clearable(
    text(2000)
      .trim()
      .refine((value) => value === "" || isWebAddress(value), "must be an http or https URL"),
  ),
};

const oneNote = z.strictObject({ holdId: id, noteId: id, version });
const oneAction = z.strictObject({ holdId: id, actionId: id, version });

export const reviewOperations = {
  getReview: { route: "GET /holds/{holdId}/review", summary: "Get a hold's review", input: oneHold, answer: review },
  getReviewAsMarkdown: {
    route: "GET /holds/{holdId}/review.md",
    summary: "Export a hold's review",
    input: oneHold.extend({ timeZone: exportTimeZone }),
    answer: z.string(),
    contentType: "text/markdown",
  },
  editReviewSummary: {
    route: "PATCH /holds/{holdId}/review",
    summary: "Write a review's summary",
    input: z.strictObject({
      holdId: id,
      summary: text(20_000).trim(),
      version: versionUnlessExpected,
      expected: expected({ summary: z.string() }),
    }),
    answer: review,
  },
  openReview: {
    route: "POST /holds/{holdId}/review/open",
    summary: "Open a review, or open it again",
    input: oneHold,
    answer: review,
  },
  closeReview: {
    route: "POST /holds/{holdId}/review/close",
    summary: "Close a review",
    input: oneHold,
    answer: review,
  },
  checkFix: {
    route: "POST /holds/{holdId}/review/checks",
    summary: "Check the fix with a drill",
    input: z.strictObject({ holdId: id, agent: agentName, kind: drillKind, ...optionFields }),
    answer: review,
    status: 201,
  },
  addReviewNote: {
    route: "POST /holds/{holdId}/review/notes",
    summary: "Pin a note to a moment",
    input: z.strictObject({ holdId: id, at: instant, text: itemText }),
    answer: reviewNote,
    status: 201,
  },
  editReviewNote: {
    route: "PATCH /holds/{holdId}/review/notes/{noteId}",
    summary: "Change a note",
    input: oneNote.extend({
      at: instant.optional(),
      text: itemText.optional(),
      version: versionUnlessExpected,
      expected: expected({ at: time, text: z.string() }),
    }),
    answer: reviewNote,
  },
  removeReviewNote: {
    route: "POST /holds/{holdId}/review/notes/{noteId}/remove",
    summary: "Remove a note",
    input: oneNote,
    answer: removed,
  },
  addActionItem: {
    route: "POST /holds/{holdId}/review/actions",
    summary: "Add an action item",
    input: z.strictObject({ holdId: id, text: itemText, ...actionDetails }),
    answer: actionItem,
    status: 201,
  },
  editActionItem: {
    route: "PATCH /holds/{holdId}/review/actions/{actionId}",
    summary: "Change an action item, or tick it off",
    input: oneAction.extend({
      text: itemText.optional(),
      ...actionDetails,
      done: z.boolean().optional(),
      version: versionUnlessExpected,
      expected: expected({ text: z.string(), owner: z.string().nullable(), link: z.string().nullable() }),
    }),
    answer: actionItem,
  },
  removeActionItem: {
    route: "POST /holds/{holdId}/review/actions/{actionId}/remove",
    summary: "Remove an action item",
    input: oneAction,
    answer: removed,
  },
  getFollowUps: {
    route: "GET /follow-ups",
    summary: "List open reviews, open action items and recurring findings",
    input: nothing,
    answer: followUps,
  },
} satisfies Operations;
