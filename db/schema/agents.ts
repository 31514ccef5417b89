import { jsonb, pgTable, text } from "drizzle-orm/pg-core";
import type { AgentRecord } from "@/lib/domain/engine/model/records";
import { instant } from "./columns";

export const agents = pgTable("agents", {
  name: text("name").primaryKey(),
  declaration: jsonb("declaration").$type<AgentRecord["declaration"]>(),
  drillInput: text("drill_input"),
  overrides: jsonb("overrides").$type<AgentRecord["overrides"]>().notNull(),
  createdAt: instant("created_at").notNull(),
});
