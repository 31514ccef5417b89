import { sql } from "drizzle-orm";
import { bigint, boolean, check, index, integer, jsonb, pgTable, text, uniqueIndex, uuid } from "drizzle-orm/pg-core";
import type { AlertKind } from "@/lib/domain/alerts/kinds";
import { instant } from "./columns";

function alertTable<Name extends string>(name: Name) {
  return pgTable(
    name,
    {
      id: uuid("id").primaryKey(),
      kind: text("kind").$type<AlertKind>().notNull(),
      message: text("message").notNull(),
      path: text("path").notNull(),
      count: integer("count").notNull(),
      agents: jsonb("agents").$type<string[]>().notNull(),
      runIds: jsonb("run_ids").$type<string[]>().notNull(),
      holdIds: jsonb("hold_ids").$type<string[]>().notNull(),
      createdAt: instant("created_at").notNull(),
      lastAt: instant("last_at").notNull(),
      raisedAt: instant("raised_at"),
    },
    (alert) => [
      index(`${name}_newest`).on(alert.createdAt, alert.id),
      index(`${name}_by_kind`).on(alert.kind, alert.raisedAt),
      uniqueIndex(`${name}_gathering`).on(alert.kind).where(sql`raised_at is null`),
    ],
  );
}

export const alerts = alertTable("alerts");

/** The alerts of kinds that came after 0.1.0. A replica of that version can neither list nor send any while it sees one. */
export const laterAlerts = alertTable("later_alerts");

/** What has been dealt with, so that it is not dealt with twice, and the alert or hold that came of it. */
export const alertMarks = pgTable(
  "alert_marks",
  {
    key: text("key").primaryKey(),
    outcomeId: uuid("outcome_id"),
    markedAt: instant("marked_at").notNull(),
  },
  (mark) => [index("alert_marks_oldest").on(mark.markedAt)],
);

/** How far the event log has been searched for trouble. One row at most. */
export const alertCursor = pgTable(
  "alert_cursor",
  {
    id: boolean("id").primaryKey().default(true),
    eventId: bigint("event_id", { mode: "number" }).notNull(),
  },
  () => [check("alert_cursor_single", sql`id`)],
);
