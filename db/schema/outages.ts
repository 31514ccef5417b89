import { index, pgTable, text, uuid } from "drizzle-orm/pg-core";
import type { OutageCause } from "@/lib/domain/engine/model/outages";
import { instant } from "./columns";

export const outages = pgTable(
  "outages",
  {
    id: uuid("id").primaryKey(),
    cause: text("cause").$type<OutageCause>().notNull(),
    startedAt: instant("started_at").notNull(),
    endedAt: instant("ended_at").notNull(),
    recoveredAt: instant("recovered_at").notNull(),
  },
  (outage) => [index("outages_latest").on(outage.recoveredAt)],
);

/** A row for each server process. Another server removes one that has gone silent, and notes an outage. */
export const serverHeartbeats = pgTable("server_heartbeats", {
  id: uuid("id").primaryKey(),
  startedAt: instant("started_at").notNull(),
  /** It has noted its stalls up to this time. */
  seenAt: instant("seen_at").notNull(),
});
