import { sql } from "drizzle-orm";
import { boolean, doublePrecision, index, jsonb, pgTable, text, uuid } from "drizzle-orm/pg-core";
import type { HoldRecord } from "@/lib/domain/engine/model/records";
import { instant } from "./columns";

export const holds = pgTable(
  "holds",
  {
    id: uuid("id").primaryKey(),
    scope: jsonb("scope").$type<HoldRecord["scope"]>().notNull(),
    reason: text("reason"),
    source: text("source").$type<HoldRecord["source"]>().notNull(),
    placedBy: jsonb("placed_by").$type<HoldRecord["placedBy"]>().notNull(),
    requestedAt: instant("requested_at"),
    createdAt: instant("created_at").notNull(),
    endsAt: instant("ends_at"),
    runsPerSecond: doublePrecision("runs_per_second"),
    rampDueAt: instant("ramp_due_at"),
    rampedBy: jsonb("ramped_by").$type<HoldRecord["rampedBy"]>(),
    releasedAt: instant("released_at"),
    releasedBy: jsonb("released_by").$type<HoldRecord["releasedBy"]>(),
    synced: boolean("synced").notNull(),
  },
  (hold) => [
    index("holds_newest").on(hold.createdAt, hold.id),
    index("holds_standing").on(hold.createdAt).where(sql`released_at is null`),
    index("holds_unsynced").on(hold.createdAt).where(sql`not synced`),
  ],
);
