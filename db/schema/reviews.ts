import { sql } from "drizzle-orm";
import { check, index, integer, jsonb, pgTable, text, uuid } from "drizzle-orm/pg-core";
import type { CheckedFinding } from "@/lib/domain/assurance/reviews/fix-check";
import type { FindingCode } from "@/lib/domain/assurance/reviews/report";
import type { ActorRef } from "@/sdk/src/protocol";
import { instant } from "./columns";

// What people write about a hold. What the records say of it is in `hold_reports`.

export const reviews = pgTable(
  "reviews",
  {
    holdId: uuid("hold_id").primaryKey(),
    openedAt: instant("opened_at").notNull(),
    openedBy: jsonb("opened_by").$type<ActorRef>().notNull(),
    closedAt: instant("closed_at"),
    closedBy: jsonb("closed_by").$type<ActorRef>(),
    /** The findings that it was closed with. A failure that turns up later opens it again. */
    closedWith: text("closed_with").array().$type<FindingCode[]>(),
    summary: text("summary").notNull().default(""),
    summaryVersion: integer("summary_version").notNull().default(0),
    summaryEditedBy: jsonb("summary_edited_by").$type<ActorRef>(),
  },
  (review) => [
    index("reviews_open").on(review.openedAt).where(sql`closed_at is null`),
    check("reviews_closed_by_someone", sql`(closed_at is null) = (closed_by is null)`),
  ],
);

const ofReview = () =>
  uuid("hold_id")
    .notNull()
    .references(() => reviews.holdId, { onDelete: "cascade" });

const written = () => ({
  id: uuid("id").primaryKey().defaultRandom(),
  holdId: ofReview(),
  text: text("text").notNull(),
  version: integer("version").notNull().default(1),
  createdAt: instant("created_at").notNull(),
  createdBy: jsonb("created_by").$type<ActorRef>().notNull(),
  editedBy: jsonb("edited_by").$type<ActorRef>(),
});

export const reviewNotes = pgTable("review_notes", { ...written(), at: instant("at").notNull() }, (note) => [
  index("review_notes_by_hold").on(note.holdId),
]);

export const reviewActions = pgTable(
  "review_actions",
  { ...written(), owner: text("owner"), link: text("link"), doneAt: instant("done_at") },
  (action) => [
    index("review_actions_by_hold").on(action.holdId),
    index("review_actions_open").on(action.createdAt).where(sql`done_at is null`),
  ],
);

/** Drills that were run to check the fix. */
export const reviewChecks = pgTable(
  "review_checks",
  { drillId: uuid("drill_id").primaryKey(), holdId: ofReview(), findings: jsonb("findings").$type<CheckedFinding[]>() },
  (fixCheck) => [index("review_checks_by_hold").on(fixCheck.holdId)],
);
