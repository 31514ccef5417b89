/** Sums of what runs have used. One job adds to them from the event log, so the gate's commit writes none of them. */
import { sql } from "drizzle-orm";
import {
  bigint,
  boolean,
  check,
  doublePrecision,
  index,
  jsonb,
  pgTable,
  primaryKey,
  text,
  uuid,
} from "drizzle-orm/pg-core";
import { instant } from "@/db/schema/shared/columns";
import type { ToolKind } from "@/lib/contract/engine/codes";
import type { RuleRecord } from "@/lib/domain/engine/model/rules";
import type { Sweep } from "@/lib/domain/engine/usage/tally";

/** The fields of a `WeighedUsage`. Tokens are what agents report, and a floating sum cannot overflow. */
const sums = () => ({
  inputTokens: doublePrecision("input_tokens").notNull(),
  outputTokens: doublePrecision("output_tokens").notNull(),
  costUsd: doublePrecision("cost_usd"),
  calls: bigint("calls", { mode: "number" }).notNull(),
  effects: bigint("effects", { mode: "number" }).notNull(),
  errors: bigint("errors", { mode: "number" }).notNull(),
  unpriced: bigint("unpriced", { mode: "number" }).notNull(),
  weight: doublePrecision("weight").notNull(),
});

const tool = () => ({
  agent: text("agent").notNull(),
  kind: text("kind").$type<ToolKind>().notNull(),
  name: text("name").notNull(),
});

/** Every event up to this one has been counted. Whoever counts has this row locked, and moves it in the same commit. */
export const usageCursor = pgTable(
  "usage_cursor",
  {
    id: boolean("id").primaryKey().default(true),
    eventId: bigint("event_id", { mode: "number" }).notNull(),
    sweep: jsonb("sweep").$type<Sweep>().notNull(),
  },
  () => [check("usage_cursor_single", sql`id`)],
);

/** These outlast the runs that they count. */
export const toolTotals = pgTable(
  "tool_totals",
  {
    ...tool(),
    ...sums(),
    firstAt: instant("first_at").notNull(),
    lastAt: instant("last_at").notNull(),
    /** The model whose price was missing most recently. */
    unpricedModel: text("unpriced_model"),
  },
  (row) => [primaryKey({ columns: [row.agent, row.kind, row.name] })],
);

/** Only the last hour is kept. */
export const toolMinutes = pgTable(
  "tool_minutes",
  { minute: instant("minute").notNull(), ...tool(), ...sums() },
  (row) => [primaryKey({ columns: [row.minute, row.agent, row.kind, row.name] })],
);

/** Only the last hour is kept. A run's rows include its descendants, as its `usage` does. */
export const runMinutes = pgTable(
  "run_minutes",
  { runId: uuid("run_id").notNull(), minute: instant("minute").notNull(), ...sums() },
  (row) => [primaryKey({ columns: [row.runId, row.minute] }), index("run_minutes_by_minute").on(row.minute)],
);

/** What sorts runs by spend. An index on the run's own meter would be written at every step. */
export const runWeights = pgTable(
  "run_weights",
  { runId: uuid("run_id").primaryKey(), weight: doublePrecision("weight").notNull() },
  (row) => [index("run_weights_heaviest").on(row.weight, row.runId)],
);

/** The tools and models that each run has used itself. */
export const runTools = pgTable(
  "run_tools",
  { runId: uuid("run_id").notNull(), name: text("name").notNull() },
  (row) => [primaryKey({ columns: [row.runId, row.name] }), index("run_tools_by_name").on(row.name)],
);

/** Trips themselves expire, and a counter must never fall. */
export const tripTotals = pgTable(
  "trip_totals",
  {
    agent: text("agent").notNull(),
    mode: text("mode").$type<RuleRecord["mode"]>().notNull(),
    trips: bigint("trips", { mode: "number" }).notNull(),
  },
  (row) => [primaryKey({ columns: [row.agent, row.mode] })],
);
