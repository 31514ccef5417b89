import { index, pgTable, primaryKey, uuid } from "drizzle-orm/pg-core";
import { instant } from "./columns";

export const holdMembers = pgTable(
  "hold_members",
  {
    holdId: uuid("hold_id").notNull(),
    runId: uuid("run_id").notNull(),
    pauseId: uuid("pause_id"),
    joinedAt: instant("joined_at").notNull(),
  },
  (member) => [primaryKey({ columns: [member.holdId, member.runId] }), index("hold_members_by_run").on(member.runId)],
);
