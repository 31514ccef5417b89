import { sql } from "drizzle-orm";
import { check, index, jsonb, pgTable, text, uuid } from "drizzle-orm/pg-core";
import type { Attempt, DeliveryStatus } from "@/lib/domain/alerts/records";
import { instant } from "./columns";

/** The outbox, and afterwards the log. A row outlives its destination. */
export const alertDeliveries = pgTable(
  "alert_deliveries",
  {
    id: uuid("id").primaryKey(),
    alertId: uuid("alert_id"),
    title: text("title").notNull(),
    destinationId: uuid("destination_id").notNull(),
    destinationName: text("destination_name").notNull(),
    body: text("body").notNull(),
    status: text("status").$type<DeliveryStatus>().notNull(),
    attempts: jsonb("attempts").$type<Attempt[]>().notNull(),
    /** A replica that takes it moves this on, so that another takes over if that one dies. */
    dueAt: instant("due_at"),
    createdAt: instant("created_at").notNull(),
  },
  (delivery) => [
    index("alert_deliveries_newest").on(delivery.createdAt, delivery.id),
    index("alert_deliveries_by_alert").on(delivery.alertId),
    index("alert_deliveries_due").on(delivery.dueAt).where(sql`due_at is not null`),
    check("alert_deliveries_pending_is_due", sql`(status = 'pending') = (due_at is not null)`),
  ],
);
