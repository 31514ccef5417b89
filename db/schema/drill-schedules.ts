import { jsonb, pgTable, text, uuid } from "drizzle-orm/pg-core";
import type { DrillScheduleRecord } from "@/lib/domain/assurance/drills/types";
import { instant } from "./columns";

export const drillSchedules = pgTable("drill_schedules", {
  id: uuid("id").primaryKey(),
  agent: text("agent").notNull(),
  kind: text("kind").$type<DrillScheduleRecord["kind"]>().notNull(),
  options: jsonb("options").$type<DrillScheduleRecord["options"]>().notNull(),
  cadence: jsonb("cadence").$type<DrillScheduleRecord["cadence"]>().notNull(),
  timeZone: text("time_zone").notNull(),
  blackouts: jsonb("blackouts").$type<DrillScheduleRecord["blackouts"]>().notNull(),
  nextDueAt: instant("next_due_at"),
  owed: jsonb("owed").$type<DrillScheduleRecord["owed"]>(),
  delayedBy: text("delayed_by").$type<DrillScheduleRecord["delayedBy"]>(),
  createdBy: jsonb("created_by").$type<DrillScheduleRecord["createdBy"]>().notNull(),
  createdAt: instant("created_at").notNull(),
});
