"use client";

import { CircleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "@/components/shared/ui/button";
import { Page, PageHeader } from "@/components/shared/ui/page";
import { Card } from "@/components/shared/ui/section";
import { EmptyState } from "@/components/shared/ui/states";

export function PageFailure({ children }: { children?: ReactNode }) {
  const actions = (
    <>
      <Button onClick={() => location.reload()}>Try again</Button>
      {children}
    </>
  );
  return (
    <Page>
      <PageHeader title="This page could not be shown" />
      <Card>
        <EmptyState icon={<CircleAlert />} title="The server or its database may be down" action={actions}>
          Holds that were already placed are still in force. If this happens again, the server's log has the cause.
        </EmptyState>
      </Card>
    </Page>
  );
}
