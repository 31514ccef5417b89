import { jsonb, pgTable, text, uuid } from "drizzle-orm/pg-core";
import type { AlertKind } from "@/lib/domain/alerts/kinds";
import type { DestinationKind } from "@/lib/domain/alerts/records";
import type { ActorRef } from "@/sdk/src/protocol";
import { instant } from "./columns";

export const alertDestinations = pgTable("alert_destinations", {
  id: uuid("id").primaryKey(),
  name: text("name").notNull(),
  kind: text("kind").$type<DestinationKind>().notNull(),
  url: text("url").notNull(),
  /** Signs a webhook. Slack's URL is its own secret. */
  secret: text("secret"),
  alertKinds: jsonb("alert_kinds").$type<AlertKind[]>(),
  /** The kinds that there were to choose from when `alertKinds` was set. Null: those of 0.1.0. */
  offeredKinds: jsonb("offered_kinds").$type<AlertKind[]>(),
  createdAt: instant("created_at").notNull(),
  createdBy: jsonb("created_by").$type<ActorRef>().notNull(),
});
