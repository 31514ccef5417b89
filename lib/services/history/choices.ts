import { sql } from "drizzle-orm";
import { readTogether } from "@/db/bulk";
import { agents, holds, kills } from "@/db/schema";
import type { HistoryChoices } from "@/lib/domain/review/views";
import { authorise } from "@/lib/services/authorise";
import type { Caller } from "@/lib/services/context";

/** The people offered are those of this many of the latest holds, and as many kills. Search finds the rest. */
const ENTRIES_READ = 5000;

export async function getHistoryChoices(caller: Caller): Promise<HistoryChoices> {
  authorise(caller, "read");
  const latest = sql`order by created_at desc limit ${ENTRIES_READ}`;
  return readTogether(caller.db.orm, {
    agents: sql<string[]>`array(select name from ${agents} order by name)`,
    people: sql<string[]>`array(
      (select placed_by ->> 'name' from ${holds} ${latest}) union (select killed_by ->> 'name' from ${kills} ${latest})
      order by 1)`,
  });
}
