/** The operators' rules, and what they have counted. A run's own count is in its row. */
import { sql } from "drizzle-orm";
import { boolean, doublePrecision, index, jsonb, pgTable, text, uuid } from "drizzle-orm/pg-core";
import { instant } from "@/db/schema/shared/columns";
import type { Meter } from "@/lib/domain/engine/model/meter";
import type { RuleRecord, RuleWindow, TripRecord } from "@/lib/domain/engine/model/rules";

export const rules = pgTable("rules", {
  id: uuid("id").primaryKey(),
  name: text("name").notNull(),
  scope: jsonb("scope").$type<RuleRecord["scope"]>().notNull(),
  when: jsonb("condition").$type<RuleRecord["when"]>().notNull(),
  mode: text("mode").$type<RuleRecord["mode"]>().notNull(),
  meterId: uuid("meter_id").notNull(),
  problem: text("problem"),
  createdBy: jsonb("created_by").$type<RuleRecord["createdBy"]>().notNull(),
  createdAt: instant("created_at").notNull(),
  updatedAt: instant("updated_at").notNull(),
});

export const ruleTrips = pgTable(
  "rule_trips",
  {
    id: uuid("id").primaryKey(),
    ruleId: uuid("rule_id").notNull(),
    ruleName: text("rule_name").notNull(),
    when: jsonb("condition").$type<TripRecord["when"]>().notNull(),
    mode: text("mode").$type<TripRecord["mode"]>().notNull(),
    meterId: uuid("meter_id").notNull(),
    runId: uuid("run_id").notNull(),
    agent: text("agent").notNull(),
    scope: jsonb("scope").$type<TripRecord["scope"]>().notNull(),
    evidence: jsonb("evidence").$type<TripRecord["evidence"]>().notNull(),
    createdAt: instant("created_at").notNull(),
    pending: boolean("pending").notNull(),
    holdId: uuid("hold_id"),
    remedy: text("remedy").$type<TripRecord["remedy"]>(),
  },
  (trip) => [
    index("rule_trips_newest").on(trip.createdAt, trip.id),
    index("rule_trips_by_rule").on(trip.ruleId, trip.createdAt),
    index("rule_trips_by_run").on(trip.runId),
    index("rule_trips_pending").on(trip.createdAt).where(sql`pending`),
  ],
);

/** One row for each shared limit. Whoever adds to it locks it, which is what makes the limit exact across replicas. */
export const ruleWindows = pgTable("rule_windows", {
  meterId: uuid("meter_id").primaryKey(),
  slots: jsonb("slots").$type<RuleWindow["slots"]>().notNull(),
  mark: jsonb("mark").$type<RuleWindow["mark"]>(),
});

/**
 * What a run that has children has used together with all its descendants. It is apart from the run's row, because a
 * child that locked its ancestors' rows could deadlock.
 */
export const familyMeters = pgTable("family_meters", {
  runId: uuid("run_id").primaryKey(),
  agent: text("agent").notNull(),
  meter: jsonb("meter").$type<Meter>(),
});

export const prices = pgTable("prices", {
  model: text("model").primaryKey(),
  inputUsdPerMillion: doublePrecision("input_usd_per_million").notNull(),
  outputUsdPerMillion: doublePrecision("output_usd_per_million").notNull(),
  updatedAt: instant("updated_at").notNull(),
});
