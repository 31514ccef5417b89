/** The tables whose rows belong to one run. */

import { sql } from "drizzle-orm";
import {
  bigint,
  boolean,
  check,
  index,
  integer,
  jsonb,
  pgTable,
  primaryKey,
  smallint,
  text,
  unique,
  uuid,
} from "drizzle-orm/pg-core";
import { bytes, instant } from "@/db/schema/shared/columns";
import type {
  CheckpointRecord,
  LeaseRecord,
  OperationRecord,
  StrayWriteRecord,
} from "@/lib/domain/engine/model/records";
import type { ActorRef } from "@/sdk/src/protocol";

export const checkpoints = pgTable(
  "checkpoints",
  {
    runId: uuid("run_id").notNull(),
    number: integer("number").notNull(),
    agent: text("agent").notNull(),
    step: integer("step").notNull(),
    cause: text("cause").$type<CheckpointRecord["cause"]>().notNull(),
    version: integer("version").notNull(),
    sizeBytes: integer("size_bytes").notNull(),
    chainLinks: integer("chain_links").notNull().default(0),
    chainBytes: integer("chain_bytes").notNull().default(0),
    gapMs: bigint("gap_ms", { mode: "number" }).notNull(),
    createdAt: instant("created_at").notNull(),
  },
  (checkpoint) => [
    primaryKey({ columns: [checkpoint.runId, checkpoint.number] }),
    index("checkpoints_by_agent").on(checkpoint.agent, checkpoint.createdAt),
  ],
);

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
    counted: boolean("counted").notNull().default(false),
    attempts: integer("attempts").notNull(),
    epoch: integer("epoch").notNull(),
    openEpochs: integer("open_epochs").array().notNull(),
    reconcileAt: instant("reconcile_at"),
    dueClockMs: bigint("due_clock_ms", { mode: "number" }),
    childId: uuid("child_id"),
    note: text("note"),
    leaked: boolean("leaked").notNull(),
    admission: jsonb("admission").$type<OperationRecord["admission"]>(),
    chunks: jsonb("chunks").$type<OperationRecord["chunks"]>(),
    createdAt: instant("created_at").notNull(),
    startedAt: instant("started_at"),
    endedAt: instant("ended_at"),
    durationMs: bigint("duration_ms", { mode: "number" }),
  },
  (operation) => [
    index("operations_by_step").on(operation.runId, operation.step),
    index("operations_open_by_kind")
      .on(operation.runId, operation.status, operation.kind)
      .where(sql`status in ('held', 'in_flight', 'waiting', 'unknown')`),
    index("operations_ambiguous").on(operation.runId).where(sql`ambiguous`),
    index("operations_unknown").on(operation.runId).where(sql`status = 'unknown'`),
    index("operations_by_fingerprint")
      .on(operation.fingerprint)
      .where(sql`status = 'failed' and fingerprint is not null`),
    index("operations_rejected").on(operation.agent, operation.endedAt).where(sql`status = 'rejected'`),
    index("operations_finished_effects")
      .on(operation.agent, operation.endedAt)
      .where(sql`kind = 'effect' and status = 'succeeded'`),
    check(
      "operations_journalled_is_settled",
      sql`settled_order is null or status in ('succeeded', 'failed', 'rejected')`,
    ),
  ],
);

/**
 * Inputs, states, results, details and messages. They have a table of their own so that no list loads one by accident.
 */
export const payloads = pgTable(
  "payloads",
  {
    runId: uuid("run_id").notNull(),
    name: text("name").notNull(),
    encoding: smallint("encoding").notNull(),
    /** If set, `content` is a delta of the payload with this name, and `sha256` is that of the result. */
    base: text("base"),
    deflated: boolean("deflated").notNull().default(false),
    content: bytes("content").notNull(),
    sha256: bytes("sha256").notNull(),
  },
  (payload) => [primaryKey({ columns: [payload.runId, payload.name] })],
);

/**
 * When the audit trail last recorded that someone opened this kind of a run's payloads. A live page asks for them again
 * and again, and this keeps it from adding an entry each time.
 */
export const payloadOpenings = pgTable(
  "payload_openings",
  {
    actorId: text("actor_id").notNull(),
    runId: uuid("run_id").notNull(),
    kind: text("kind").notNull(),
    auditedAt: instant("audited_at").notNull(),
  },
  (opening) => [primaryKey({ columns: [opening.actorId, opening.runId, opening.kind] })],
);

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

export const leases = pgTable(
  "leases",
  {
    id: text("id").primaryKey(),
    runId: uuid("run_id").notNull(),
    agent: text("agent").notNull(),
    name: text("name").notNull(),
    status: text("status").$type<LeaseRecord["status"]>().notNull(),
    onPause: text("on_pause").$type<LeaseRecord["onPause"]>().notNull(),
    givenUp: boolean("given_up").notNull().default(false),
    ttlMs: bigint("ttl_ms", { mode: "number" }).notNull(),
    expiresAt: instant("expires_at").notNull(),
    dueAt: instant("due_at"),
    task: jsonb("task").$type<LeaseRecord["task"]>(),
  },
  (lease) => [
    index("leases_by_run").on(lease.runId),
    index("leases_due").on(lease.dueAt).where(sql`due_at is not null`),
  ],
);

/** Writes that a pause could not wait for: an effect's late result, or a request made outside `ctx`. */
export const strayWrites = pgTable(
  "stray_writes",
  {
    id: uuid("id").primaryKey(),
    runId: uuid("run_id").notNull(),
    agent: text("agent").notNull(),
    pauseId: uuid("pause_id"),
    kind: text("kind").$type<StrayWriteRecord["kind"]>().notNull(),
    leaked: boolean("leaked").notNull(),
    operationId: uuid("operation_id"),
    description: text("description").notNull(),
    reportedAt: instant("reported_at").notNull(),
  },
  (write) => [
    index("stray_writes_by_run").on(write.runId),
    index("stray_writes_leaked").on(write.runId).where(sql`leaked`),
    index("stray_writes_by_agent").on(write.agent, write.reportedAt),
  ],
);
