"use client";

import { Page, PageHeader } from "@/components/shared/ui/page";
import { useDenial } from "@/lib/client/shared/viewer";
import { AlertList } from "./alert-list";
import { DeliveryLog } from "./delivery-log";
import { Destinations } from "./destinations";

export function AlertsPage() {
  const isAdmin = !useDenial("administer");
  return (
    <Page>
      <PageHeader
        title="Alerts"
        description="Problems that needed a person, and where each alert was sent. Runs with the same problem share one alert."
      />
      {isAdmin && <Destinations />}
      <AlertList />
      {isAdmin && <DeliveryLog />}
    </Page>
  );
}
