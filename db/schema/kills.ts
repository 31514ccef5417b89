import { bigint, index, integer, jsonb, pgTable, text, uuid } from "drizzle-orm/pg-core";
import type { ActorRef, Hold } from "@/sdk/src/protocol";
import { instant } from "./columns";

/** One row for each command to kill, however many runs it ended. */
export const kills = pgTable(
  "kills",
  {
    id: uuid("id").primaryKey(),
    /** The runs that it named. `runs` counts their descendants too. */
    runIds: uuid("run_ids").array().notNull(),
    runs: integer("runs").notNull(),
    agents: text("agents").array().notNull(),
    reason: text("reason").notNull(),
    source: text("source").$type<Hold["source"]>().notNull(),
    killedBy: jsonb("killed_by").$type<ActorRef>().notNull(),
    holdId: uuid("hold_id"),
    workLostMs: bigint("work_lost_ms", { mode: "number" }).notNull(),
    unknownEffects: integer("unknown_effects").notNull(),
    createdAt: instant("created_at").notNull(),
  },
  (kill) => [index("kills_newest").on(kill.createdAt, kill.id)],
);
