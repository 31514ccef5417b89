import { SearchX } from "lucide-react";
import { ButtonLink } from "@/components/shared/ui/link";
import { Page, PageHeader } from "@/components/shared/ui/page";
import { Card } from "@/components/shared/ui/section";
import { EmptyState } from "@/components/shared/ui/states";

export default function NotFound() {
  return (
    <Page>
      <PageHeader title="Not found" />
      <Card>
        <EmptyState
          icon={<SearchX />}
          title="There is nothing at this address"
          action={<ButtonLink href="/">Go to the fleet</ButtonLink>}
        >
          The link may be incomplete, or belong to another server. You can search the fleet by the start of a run's id.
        </EmptyState>
      </Card>
    </Page>
  );
}
