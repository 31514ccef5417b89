import { boolean, pgTable, primaryKey, smallint, text, uuid } from "drizzle-orm/pg-core";
import { bytes } from "./columns";

/** Inputs, states, results, details and messages. They are kept apart so that no list can load one by accident. */
export const payloads = pgTable(
  "payloads",
  {
    runId: uuid("run_id").notNull(),
    name: text("name").notNull(),
    encoding: smallint("encoding").notNull(),
    /** If set, `content` is a delta of the payload with this name, and `sha256` is that of the result. */
    base: text("base"),
    deflated: boolean("deflated").notNull().default(false),
    content: bytes("content").notNull(),
    sha256: bytes("sha256").notNull(),
  },
  (payload) => [primaryKey({ columns: [payload.runId, payload.name] })],
);
