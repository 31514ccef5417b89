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
        description="What needed a person, and who was told. Many runs with one trouble make one alert."
      />
      {isAdmin && <Destinations />}
      <AlertList />
      {isAdmin && <DeliveryLog />}
    </Page>
  );
}
