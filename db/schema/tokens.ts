import { sql } from "drizzle-orm";
import { check, jsonb, pgTable, text, timestamp, uuid } from "drizzle-orm/pg-core";
import type { ActorRef, Role } from "@/lib/domain/shared/actors";

export const tokens = pgTable(
  "tokens",
  {
    id: uuid("id").primaryKey().defaultRandom(),
    name: text("name").notNull(),
    role: text("role").$type<Role>().notNull(),
    secretHash: text("secret_hash").notNull().unique(),
    /** Those that a worker's token may work for. */
    agents: text("agents").array(),
    createdAt: timestamp("created_at", { withTimezone: true }).notNull().defaultNow(),
    createdBy: jsonb("created_by").$type<ActorRef>().notNull(),
    revokedAt: timestamp("revoked_at", { withTimezone: true }),
    revokedBy: jsonb("revoked_by").$type<ActorRef>(),
  },
  (table) => [
    check("tokens_role", sql`${table.role} in ('viewer', 'operator', 'admin', 'worker')`),
    check("tokens_workers_have_agents", sql`(${table.role} = 'worker') = (${table.agents} is not null)`),
    check("tokens_revoked_by_someone", sql`(${table.revokedAt} is null) = (${table.revokedBy} is null)`),
  ],
);
