import { integer, jsonb, pgTable, unique, uuid } from "drizzle-orm/pg-core";
import type { ActorRef } from "@/sdk/src/protocol";
import { instant } from "./columns";

export const messages = pgTable(
  "messages",
  {
    id: uuid("id").primaryKey(),
    runId: uuid("run_id").notNull(),
    number: integer("number").notNull(),
    sentBy: jsonb("sent_by").$type<ActorRef>().notNull(),
    sentAt: instant("sent_at").notNull(),
    receivedAt: instant("received_at"),
    receivedStep: integer("received_step"),
    skippedAt: instant("skipped_at"),
  },
  (message) => [unique("messages_in_order").on(message.runId, message.number)],
);
