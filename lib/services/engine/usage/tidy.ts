/** Keeps the sums of usage within their bounds. */
import { sql } from "drizzle-orm";
import { readTogether } from "@/db/bulk";
import { type Executor, queryRows } from "@/db/database";
import { runMinutes, toolMinutes, toolTotals } from "@/db/schema";
import { MINUTES_CHARTED, OTHER, TOOLS_PER_AGENT } from "@/lib/domain/engine/usage/tally";
import { addingSums, sumColumns, sumsOfColumns } from "@/lib/services/engine/queries/usage-sums";
import type { Services } from "@/lib/services/shared/context";
import { lockCursor } from "./cursor";

const ROWS_PER_BATCH = 5000;

const isPast = sql`minute < now() - ${MINUTES_CHARTED + 1}::int * interval '1 minute'`;

/** An agent that has no room for a new name gives up those that it has not used for a day. */
const isGivenUp = sql`name <> ${OTHER} and last_at < now() - interval '1 day' and agent in (
  select agent from ${toolTotals} where name <> ${OTHER} group by agent having count(*) >= ${TOOLS_PER_AGENT})`;

async function foldUnusedNames(tx: Executor): Promise<void> {
  if (!(await lockCursor(tx))) return;
  await tx.execute(sql`
    with gone as (delete from ${toolTotals} where ${isGivenUp} returning *)
    insert into ${toolTotals} (agent, kind, name, first_at, last_at, ${sumColumns})
    select agent, kind, ${OTHER}::text, min(first_at), max(last_at), ${sumsOfColumns} from gone group by agent, kind
    on conflict (agent, kind, name) do update set ${addingSums(toolTotals)}`);
}

/** It looks before it writes, so that an idle project has no transaction. */
export async function tidyUsage({ db, traffic }: Services, shutdown?: AbortSignal): Promise<void> {
  const { hasUnusedNames, hasPastMinutes } = await readTogether(db.orm, {
    hasUnusedNames: sql<boolean>`exists (select from ${toolTotals} where ${isGivenUp})`,
    hasPastMinutes: sql<boolean>`exists (select from ${toolMinutes} where ${isPast})`,
  });
  if (hasUnusedNames) await db.transaction(foldUnusedNames);
  // The tools' minutes go last, because they are the sign that there is something to delete.
  for (const table of hasPastMinutes ? [runMinutes, toolMinutes] : []) {
    for (let deleted = ROWS_PER_BATCH; deleted === ROWS_PER_BATCH; ) {
      if (shutdown?.aborted) return;
      await traffic.giveWayToPresses();
      const some = sql`select ctid from ${table} where ${isPast} limit ${ROWS_PER_BATCH} for update skip locked`;
      const deleting = sql`delete from ${table} where ctid = any(array(${some})) returning 1`;
      deleted = (await db.transaction((tx) => queryRows(tx, deleting))).length;
    }
  }
}
