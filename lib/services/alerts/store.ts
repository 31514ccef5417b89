/** Reads, writes and locks alerts. They are stored in two tables, for the reason that `laterAlerts` gives. */
import { type SQL, sql } from "drizzle-orm";
import { insertInto, jsonRows, selectFrom } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { alerts, laterAlerts } from "@/db/schema";
import { isLaterKind } from "@/lib/domain/alerts/later-kinds";
import type { AlertRecord } from "@/lib/domain/alerts/records";
import type { Services } from "@/lib/services/shared/context";

/** Both tables as one, under the name `alerts`, for reading. */
export const allAlerts = sql`(select * from ${alerts} union all select * from ${laterAlerts}) ${alerts}`;

/** Reads from both tables. `clauses` is what follows `from`, and may refer to the columns of `alerts`. */
export function alertRows(clauses: SQL): SQL<AlertRecord[]> {
  return jsonRows(sql`with ${alerts} as (select * from ${allAlerts}) ${selectFrom(alerts)} ${clauses}`);
}

export function saveAlerts(changed: AlertRecord[]): (SQL | undefined)[] {
  const those = (areLater: boolean) => changed.filter(({ kind }) => isLaterKind(kind) === areLater);
  return [
    insertInto(alerts, those(false), { replaceBy: [alerts.id] }),
    insertInto(laterAlerts, those(true), { replaceBy: [laterAlerts.id] }),
  ];
}

/** Lets one replica at a time gather or raise alerts. This is not the hold lock, so no pause waits for it. */
export function withAlertsLocked<Result>({ db }: Services, work: (tx: Executor) => Promise<Result>): Promise<Result> {
  return db.transaction(async (tx) => {
    await tx.execute(sql`select pg_advisory_xact_lock(hashtextextended('pausepoint.alerts', 0))`);
    return work(tx);
  });
}
