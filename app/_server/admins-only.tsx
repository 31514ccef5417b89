import { Lock } from "lucide-react";
import { Page, PageHeader } from "@/components/shared/ui/page";
import { Card } from "@/components/shared/ui/section";
import { EmptyState } from "@/components/shared/ui/states";

/** In place of a page that a link has led someone else to. */
export function AdminsOnly({ title }: { title: string }) {
  return (
    <Page>
      <PageHeader title={title} />
      <Card>
        <EmptyState icon={<Lock />} title="This page is for admins">
          Ask one if you need access.
        </EmptyState>
      </Card>
    </Page>
  );
}
