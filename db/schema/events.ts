import { sql } from "drizzle-orm";
import { bigint, index, jsonb, pgTable, text, uuid } from "drizzle-orm/pg-core";
import type { EventData, EventType } from "@/lib/domain/engine/model/events";
import type { ActorRef } from "@/sdk/src/protocol";
import { instant } from "./columns";

/** The rare events that a review looks for among a hold's runs. A query must repeat this to use their index. */
export const isNotable = sql`type in ('effect.unknown', 'resume.failed', 'run.advanced', 'run.blocked', 'run.coarse')`;

export const events = pgTable(
  "events",
  {
    id: bigint("id", { mode: "number" }).primaryKey().generatedByDefaultAsIdentity(),
    at: instant("at").notNull(),
    type: text("type").$type<EventType>().notNull(),
    runId: uuid("run_id"),
    holdId: uuid("hold_id"),
    actor: jsonb("actor").$type<ActorRef>(),
    data: jsonb("data").$type<EventData[EventType]>().notNull(),
  },
  (event) => [
    index("events_by_run").on(event.runId, event.id),
    index("events_by_hold").on(event.holdId, event.id).where(sql`hold_id is not null`),
    index("events_notable").on(event.runId, event.at).where(isNotable),
  ],
);
