import { Prefetched, seedIfValid } from "@/app/_server/prefetched";
import { readSearch, type SearchParams } from "@/app/_server/search";
import { AlertsPage } from "@/components/alerts/alerts-page";
import { requireCaller } from "@/lib/actions/shared/caller";
import { alertsQuery, deliveriesQuery, destinationsQuery } from "@/lib/client/alerts/queries";
import { may } from "@/lib/domain/shared/actors";
import { listDestinations } from "@/lib/services/alerts/destinations";
import { listAlerts, listDeliveries } from "@/lib/services/alerts/list";

export const metadata = { title: "Alerts" };

export default async function Alerts({ searchParams }: { searchParams: SearchParams }) {
  const caller = await requireCaller();
  const search = await readSearch(searchParams);
  const [cursor, logCursor] = [search.get("cursor") || undefined, search.get("log") || undefined];
  const seeds = await Promise.all([
    seedIfValid(alertsQuery(cursor), listAlerts(caller, { cursor, limit: 10 })),
    ...(may(caller.actor.role, "administer")
      ? [
          seedIfValid(destinationsQuery, listDestinations(caller)),
          seedIfValid(deliveriesQuery(logCursor), listDeliveries(caller, { cursor: logCursor })),
        ]
      : []),
  ]);
  return (
    <Prefetched seeds={seeds.flat()}>
      <AlertsPage />
    </Prefetched>
  );
}
