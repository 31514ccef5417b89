import { integer, pgTable, primaryKey, text } from "drizzle-orm/pg-core";
import { instant } from "./columns";

/** Every version and build that has connected. Part of the trust record. */
export const agentBuilds = pgTable(
  "agent_builds",
  {
    agent: text("agent").notNull(),
    version: integer("version").notNull(),
    /** Empty for a worker that names none. */
    build: text("build").notNull(),
    firstSeenAt: instant("first_seen_at").notNull(),
  },
  (seen) => [primaryKey({ columns: [seen.agent, seen.version, seen.build] })],
);
