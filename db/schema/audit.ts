import { sql } from "drizzle-orm";
import { bigint, boolean, check, index, json, pgTable, primaryKey, text, uuid } from "drizzle-orm/pg-core";
import type { AuditRecord } from "@/lib/domain/shared/audit";
import { instant } from "./columns";

// What the trail is filtered by. A query must use the very expression of the index.
export const auditAction = sql<string>`(record ->> 'action')`;
export const auditActorId = sql<string>`(record -> 'actor' ->> 'id')`;
export const auditSubjectId = sql<string>`coalesce(record -> 'details' ->> 'runId', record -> 'details' ->> 'holdId', record -> 'details' ->> 'id')`;
/** As one value, or the planner would take a busy actor and a common action to occur together, and scan for them. */
export const auditActorAndAction = sql<string>`((record -> 'actor' ->> 'id') || ' ' || (record ->> 'action'))`;
export const auditListsIds = sql`strpos(record::text, 'Ids":[') > 0`;

export const auditEntries = pgTable(
  "audit_entries",
  {
    number: bigint("number", { mode: "number" }).primaryKey(),
    at: instant("at").notNull(),
    /** Not jsonb, which would rewrite the text that was hashed. */
    record: json("record").$type<AuditRecord>().notNull(),
    previousHash: text("previous_hash").notNull(),
    hash: text("hash").notNull(),
  },
  (entry) => [
    index("audit_entries_by_action").on(auditAction, entry.number),
    index("audit_entries_by_actor").on(auditActorId, entry.number),
    index("audit_entries_by_subject").on(auditSubjectId, entry.number),
    index("audit_entries_by_actor_and_action").on(auditActorAndAction, entry.number),
    // Indexing each id of a list would cost a Pause of 1,000 runs as many insertions, under the gate.
    index("audit_entries_with_lists").on(entry.number).where(auditListsIds),
    index("audit_entries_by_time").on(entry.at, entry.number),
  ],
);

/** Entries on their way. A trigger moves each to `audit_entries` as its transaction commits, so this looks empty. */
export const auditDrafts = pgTable("audit_drafts", {
  id: uuid("id").primaryKey().defaultRandom(),
  record: text("record").notNull(),
});

/** One row: the newest entry. Its row lock is the chain's lock. */
export const auditHead = pgTable(
  "audit_head",
  {
    id: boolean("id").primaryKey().default(true),
    number: bigint("number", { mode: "number" }).notNull(),
    hash: text("hash").notNull(),
  },
  () => [check("audit_head_is_one_row", sql`id`)],
);

/** When each kind of a run's payloads was last put on the trail as opened by someone. */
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
