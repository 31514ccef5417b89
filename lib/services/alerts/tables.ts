import { type SQL, sql } from "drizzle-orm";
import { insertInto, jsonRows, selectFrom } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { alerts, laterAlerts } from "@/db/schema";
import { isLaterKind } from "@/lib/domain/alerts/later-kinds";
import type { AlertRecord } from "@/lib/domain/alerts/records";
import type { Services } from "@/lib/services/shared/context";

/** Both tables as one, to read from. */
export const allAlerts = sql`(select * from ${alerts} union all select * from ${laterAlerts}) ${alerts}`;

/** `clauses` is what follows `from`. It names the columns as those of `alerts`. */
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

/** One replica at a time gathers or raises alerts. This is not the gate: no pause waits for it. */
export function withAlertsLocked<Result>({ db }: Services, work: (tx: Executor) => Promise<Result>): Promise<Result> {
  return db.transaction(async (tx) => {
    await tx.execute(sql`select pg_advisory_xact_lock(hashtextextended('pausepoint.alerts', 0))`);
    return work(tx);
  });
}
