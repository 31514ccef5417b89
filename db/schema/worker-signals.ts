import { bigint, index, json, pgTable, uuid } from "drizzle-orm/pg-core";
import type { WorkerMessage } from "@/sdk/src/protocol";

/** Messages on their way to whichever replica holds the worker's stream. */
export const workerSignals = pgTable(
  "worker_signals",
  {
    id: bigint("id", { mode: "number" }).primaryKey().generatedByDefaultAsIdentity(),
    workerId: uuid("worker_id").notNull(),
    messages: json("messages").$type<WorkerMessage[]>().notNull(),
  },
  (signal) => [index("worker_signals_by_worker").on(signal.workerId)],
);
