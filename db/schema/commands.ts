import { index, jsonb, pgTable, primaryKey, text } from "drizzle-orm/pg-core";
import { instant } from "./columns";

/** Commands that carried an idempotency key, and what they gave. */
export const commands = pgTable(
  "commands",
  {
    actorId: text("actor_id").notNull(),
    key: text("key").notNull(),
    fingerprint: text("fingerprint").notNull(),
    result: jsonb("result").$type<{ value: unknown }>(),
    createdAt: instant("created_at").notNull(),
  },
  (command) => [
    primaryKey({ columns: [command.actorId, command.key] }),
    index("commands_oldest").on(command.createdAt),
  ],
);
