/** The record of what happened: to runs and holds in `events`, and to Pausepoint itself in `outages`. */
import { sql } from "drizzle-orm";
import { bigint, index, jsonb, pgTable, text, uuid } from "drizzle-orm/pg-core";
import { instant } from "@/db/schema/shared/columns";
import type { OutageCause } from "@/lib/contract/engine/codes";
import type { EventData, EventType } from "@/lib/contract/engine/events";
import type { ActorRef } from "@/sdk/src/protocol";

/**
 * The rare events that a review looks for among a hold's runs. A query must use this very condition to get their index.
 */
export const isNotable = sql`type in ('effect.unknown', 'resume.failed', 'run.advanced', 'run.blocked', 'run.coarse')`;

const milestoneTypes = [
  "run.assigned",
  "lease.changed",
  "effect.resolved",
  "write.strayed",
  "step.failed",
  "run.rewound",
] as const;
export type MilestoneType = (typeof milestoneTypes)[number];

/**
 * The events that a run's timeline must find however many steps away they are. A step or a pause records none of them
 * unless it changes a lease, so their index does not grow with either. A query must use this very condition to get it.
 */
export const isMilestone = sql.raw(`type in (${milestoneTypes.map((type) => `'${type}'`).join(", ")})`);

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
    // A second press of Pause looks for these, and must not read through the events of every run that the hold stopped.
    index("events_partial_releases").on(event.holdId).where(sql`type = 'hold.runs_released'`),
    index("events_notable").on(event.runId, event.at).where(isNotable),
    index("events_milestones").on(event.runId, event.type, event.id).where(isMilestone),
  ],
);

/** Times when Pausepoint itself was down or stalled. No agent is blamed for being slow during one. */
export const outages = pgTable(
  "outages",
  {
    id: uuid("id").primaryKey(),
    cause: text("cause").$type<OutageCause>().notNull(),
    startedAt: instant("started_at").notNull(),
    endedAt: instant("ended_at").notNull(),
    recoveredAt: instant("recovered_at").notNull(),
  },
  (outage) => [index("outages_latest").on(outage.recoveredAt)],
);

/** One row for each server process. When one stops being updated, another server removes it and records an outage. */
export const serverHeartbeats = pgTable("server_heartbeats", {
  id: uuid("id").primaryKey(),
  startedAt: instant("started_at").notNull(),
  /** The server has recorded all of its own stalls up to this time. */
  seenAt: instant("seen_at").notNull(),
});
