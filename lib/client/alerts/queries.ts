import { apiQuery } from "@/lib/client/shared/query";
import type { AlertView, DeliveryView, DestinationView } from "@/lib/domain/alerts/records";
import type { Page } from "@/sdk/src/protocol";

export const destinationsQuery = apiQuery<Page<DestinationView>>("/alert-destinations");

/** Alerts and deliveries move on without an event, so no tick announces them. */
const polled = { refetchInterval: 3000 };

export function alertsQuery(cursor: string | undefined) {
  return { ...apiQuery<Page<AlertView>>("/alerts", { cursor, limit: 10 }, { everyMs: 1000 }), ...polled };
}

export function deliveriesQuery(cursor: string | undefined) {
  return { ...apiQuery<Page<DeliveryView>>("/alert-deliveries", { cursor }, { everyMs: 1000 }), ...polled };
}
