import { index, jsonb, pgTable, primaryKey, text } from "drizzle-orm/pg-core";
import { instant } from "./columns";

/** The commands that were sent with an idempotency key, and their results, so that a repeat gets the same answer. */
export const commands = pgTable(
  "commands",
  {
    actorId: text("actor_id").notNull(),
    key: text("key").notNull(),
    /** A hash of the command, which shows whether the key is being used again for a different one. */
    fingerprint: text("fingerprint").notNull(),
    result: jsonb("result").$type<{ value: unknown }>(),
    createdAt: instant("created_at").notNull(),
  },
  (command) => [
    primaryKey({ columns: [command.actorId, command.key] }),
    index("commands_oldest").on(command.createdAt),
  ],
);
