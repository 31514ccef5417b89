import { randomUUID } from "node:crypto";
import { sql } from "drizzle-orm";
import { databaseNow, insertInto, jsonParameter, readTogether, rowsOf, writeTogether } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { alertMarks } from "@/db/schema";
import { addOccurrence, describeOtherRule, openAlert, SAME_HOLD_MS } from "@/lib/domain/alerts/grouping";
import type { AlertRecord, Occurrence } from "@/lib/domain/alerts/records";
import { alertRows, saveAlerts } from "./store";

function holdKeyOf({ kind, holdId }: Occurrence): string | null {
  return holdId && `${kind}:${holdId}`;
}

/** Its mark has the latest alert that described the rule. */
function ruleKeyOf({ kind, ruleId }: Occurrence): string | undefined {
  return ruleId && `${kind}:rule:${ruleId}`;
}

/**
 * Adds each occurrence to an alert. If its hold has recently had an alert of that kind, it only raises that alert's
 * count, even if the alert has been sent. Otherwise it joins the alert of its kind that is gathering, or opens one.
 * Call this inside `withAlertsLocked`.
 */
export async function gather(tx: Executor, occurrences: Occurrence[]): Promise<void> {
  if (occurrences.length === 0) return;
  const keys = [
    ...new Set(occurrences.flatMap((occurrence) => [holdKeyOf(occurrence) ?? [], ruleKeyOf(occurrence) ?? []].flat())),
  ];
  const isRecentMark = sql`
    key in (select json_array_elements_text(${jsonParameter(keys)}))
    and marked_at > now() - ${SAME_HOLD_MS}::float8 * interval '1 ms'`;
  const { now, marks, known } = await readTogether(tx, {
    now: databaseNow,
    marks: rowsOf(alertMarks, sql`where ${isRecentMark}`),
    known: alertRows(
      sql`where raised_at is null or id in (select outcome_id from ${alertMarks} where ${isRecentMark})`,
    ),
  });
  const marked = new Map(marks.map(({ key, outcomeId }) => [key, known.find(({ id }) => id === outcomeId)]));
  const gathering = new Map(known.filter(({ raisedAt }) => raisedAt === null).map((alert) => [alert.kind, alert]));
  const changed = new Set<AlertRecord>();
  const newMarks: (typeof alertMarks.$inferInsert)[] = [];
  function mark(key: string, alert: AlertRecord): void {
    marked.set(key, alert);
    newMarks.push({ key, outcomeId: alert.id, markedAt: now });
  }

  for (const occurrence of occurrences) {
    const key = holdKeyOf(occurrence);
    let alert = key ? marked.get(key) : undefined;
    if (!alert) {
      alert = gathering.get(occurrence.kind) ?? openAlert(randomUUID(), occurrence, now);
      gathering.set(alert.kind, alert);
      if (key) mark(key, alert);
      const ruleKey = ruleKeyOf(occurrence);
      if (ruleKey && marked.get(ruleKey) !== alert) {
        if (alert.count > 0) describeOtherRule(alert, occurrence);
        mark(ruleKey, alert);
      }
    }
    addOccurrence(alert, occurrence, now);
    changed.add(alert);
  }
  await writeTogether(tx, [
    ...saveAlerts([...changed]),
    insertInto(alertMarks, newMarks, { replaceBy: [alertMarks.key] }),
  ]);
}
