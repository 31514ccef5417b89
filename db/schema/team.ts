import { sql } from "drizzle-orm";
import { check, integer, jsonb, pgTable, text, uuid } from "drizzle-orm/pg-core";
import type { ActorRef, MemberRole } from "@/lib/domain/shared/actors";
import { users } from "./auth";
import { instant } from "./columns";

const link = () => ({
  tokenHash: text("token_hash").notNull().unique(),
  createdBy: jsonb("created_by").$type<ActorRef>().notNull(),
  expiresAt: instant("expires_at").notNull(),
});

/** Open ones only: the audit trail has the rest. */
export const invitations = pgTable(
  "invitations",
  {
    id: uuid("id").primaryKey().defaultRandom(),
    email: text("email").notNull().unique(),
    role: text("role").$type<MemberRole>().notNull(),
    ...link(),
  },
  () => [check("invitations_role", sql`role in ('viewer', 'operator', 'admin')`)],
);

export const passwordLinks = pgTable("password_links", {
  userId: text("user_id")
    .primaryKey()
    .references(() => users.id, { onDelete: "cascade" }),
  ...link(),
});

/** Without this, someone who was removed could join again through single sign-on, by their address's domain. */
export const removedMembers = pgTable("removed_members", { email: text("email").primaryKey() });

/** Failed and unfinished attempts, shared by all replicas. */
export const signInAttempts = pgTable("sign_in_attempts", {
  key: text("key").primaryKey(),
  count: integer("count").notNull(),
  resetsAt: instant("resets_at").notNull(),
});
