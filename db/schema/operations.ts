import { sql } from "drizzle-orm";
import { bigint, boolean, check, index, integer, pgTable, text, uuid } from "drizzle-orm/pg-core";
import type { OperationRecord } from "@/lib/domain/engine/model/records";
import { instant } from "./columns";

/** The journals of all steps, past and under way. */
export const operations = pgTable(
  "operations",
  {
    id: uuid("id").primaryKey(),
    runId: uuid("run_id").notNull(),
    agent: text("agent").notNull(),
    generation: integer("generation").notNull(),
    step: integer("step").notNull(),
    key: text("key").notNull(),
    kind: text("kind").$type<OperationRecord["kind"]>().notNull(),
    label: text("label"),
    status: text("status").$type<OperationRecord["status"]>().notNull(),
    settledOrder: integer("settled_order"),
    idempotent: boolean("idempotent").notNull(),
    reconcilable: boolean("reconcilable").notNull(),
    notPerformed: boolean("not_performed").notNull(),
    ambiguous: boolean("ambiguous").notNull().default(false),
    happened: boolean("happened"),
    fingerprint: uuid("fingerprint"),
    repeatOf: uuid("repeat_of"),
    borrowedKey: uuid("borrowed_key"),
    attempts: integer("attempts").notNull(),
    epoch: integer("epoch").notNull(),
    openEpochs: integer("open_epochs").array().notNull(),
    reconcileAt: instant("reconcile_at"),
    dueClockMs: bigint("due_clock_ms", { mode: "number" }),
    childId: uuid("child_id"),
    note: text("note"),
    leaked: boolean("leaked").notNull(),
    createdAt: instant("created_at").notNull(),
    startedAt: instant("started_at"),
    endedAt: instant("ended_at"),
    durationMs: bigint("duration_ms", { mode: "number" }),
  },
  (operation) => [
    index("operations_by_step").on(operation.runId, operation.step),
    index("operations_open").on(operation.runId).where(sql`status in ('held', 'in_flight', 'waiting', 'unknown')`),
    index("operations_ambiguous").on(operation.runId).where(sql`ambiguous`),
    index("operations_unknown").on(operation.runId).where(sql`status = 'unknown'`),
    index("operations_by_fingerprint")
      .on(operation.fingerprint)
      .where(sql`status = 'failed' and fingerprint is not null`),
    index("operations_finished_effects")
      .on(operation.agent, operation.endedAt)
      .where(sql`kind = 'effect' and status = 'succeeded'`),
    check(
      "operations_journalled_is_settled",
      sql`settled_order is null or status in ('succeeded', 'failed', 'rejected')`,
    ),
  ],
);
