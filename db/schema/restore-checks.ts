import { index, jsonb, pgTable, text, uuid } from "drizzle-orm/pg-core";
import type { RestoreCheckRecord } from "@/lib/domain/assurance/drills/types";
import { instant } from "./columns";

/** The questions of running restore drills. They are removed when their drill ends. */
export const restoreChecks = pgTable(
  "restore_checks",
  {
    id: uuid("id").primaryKey(),
    drillId: uuid("drill_id").notNull(),
    runId: uuid("run_id").notNull(),
    workerId: uuid("worker_id"),
    connectionId: uuid("connection_id"),
    code: jsonb("code").$type<RestoreCheckRecord["code"]>(),
    result: text("result").$type<RestoreCheckRecord["result"]>(),
    message: text("message"),
    answeredAt: instant("answered_at"),
  },
  (check) => [index("restore_checks_by_drill").on(check.drillId)],
);
