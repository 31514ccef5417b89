import { randomUUID } from "node:crypto";
import { isNull, sql } from "drizzle-orm";
import { databaseNow, epochMs, insertInto, jsonRows, readTogether, writeTogether } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { alertDeliveries, alertDestinations, alerts } from "@/db/schema";
import type { AlertView } from "@/lib/contract/alerts/alerts";
import { bodyFor } from "@/lib/domain/alerts/bodies";
import { BURST_WINDOW_MS, raiseTimeOf } from "@/lib/domain/alerts/grouping";
import { problemKinds } from "@/lib/domain/alerts/kinds";
import { wantedKindsOf } from "@/lib/domain/alerts/later-kinds";
import type { AlertRecord } from "@/lib/domain/alerts/records";
import type { Services } from "@/lib/services/shared/context";
import type { DeliveryRow } from "./deliver";
import { alertRows, allAlerts, saveAlerts, withAlertsLocked } from "./store";
import { viewAlerts } from "./view";

export function newDelivery(
  alert: AlertView,
  to: Pick<typeof alertDestinations.$inferSelect, "id" | "name" | "kind">,
  now: number,
): DeliveryRow {
  return {
    id: randomUUID(),
    alertId: alert.kind === "test" ? null : alert.id,
    title: alert.title,
    destinationId: to.id,
    destinationName: to.name,
    body: bodyFor(to.kind, alert),
    status: "pending",
    attempts: [],
    dueAt: now,
    createdAt: now,
  };
}

async function findDueAlerts(executor: Executor): Promise<{ now: number; due: AlertRecord[] }> {
  const { now, gathering, sent } = await readTogether(executor, {
    now: databaseNow,
    gathering: alertRows(sql`where raised_at is null`),
    sent: jsonRows<{ kind: string; at: number }>(sql`
      select kind, ${epochMs(alerts.raisedAt)} as at from ${allAlerts}
      where kind in (select kind from ${allAlerts} where raised_at is null)
        and raised_at > now() - ${BURST_WINDOW_MS}::float8 * interval '1 ms'
        and exists (select from ${alertDeliveries} where alert_id = ${alerts.id})
      order by raised_at desc`),
  });
  const sentAt = (alert: AlertRecord) => sent.filter(({ kind }) => kind === alert.kind).map(({ at }) => at);
  return { now, due: gathering.filter((alert) => raiseTimeOf(alert, sentAt(alert)) <= now) };
}

/**
 * Raises each alert that has gathered for long enough, and adds a delivery for each enabled destination that wants its kind.
 */
export async function raiseAlerts(services: Services): Promise<void> {
  // Usually there is nothing to do, so this looks once without the lock.
  if ((await findDueAlerts(services.db.orm)).due.length === 0) return;
  await withAlertsLocked(services, async (tx) => {
    const { now, due } = await findDueAlerts(tx);
    const destinations = await tx.select().from(alertDestinations).where(isNull(alertDestinations.disabledAt));
    const deliveries = (await viewAlerts(tx, due, services)).flatMap((alert) =>
      destinations
        .filter((destination) => (wantedKindsOf(destination) ?? problemKinds).some((kind) => kind === alert.kind))
        .map((destination) => newDelivery(alert, destination, now)),
    );
    const raised = due.map((alert) => ({ ...alert, raisedAt: now }));
    await writeTogether(tx, [...saveAlerts(raised), insertInto(alertDeliveries, deliveries)]);
  });
}
