"use client";

import { useQuery } from "@tanstack/react-query";
import { ButtonLink } from "@/components/shared/ui/link";
import { Page, PageHeader } from "@/components/shared/ui/page";
import { Loaded } from "@/components/shared/ui/states";
import { Ago, Time } from "@/components/shared/ui/time";
import { holdProgressQuery } from "@/lib/client/engine/queries";
import type { HoldProgress } from "@/lib/contract/engine/dashboard";
import { describeScope } from "@/lib/domain/engine/model/scope";
import { describePlacer } from "@/lib/domain/engine/views/hold-words";
import { HoldDetails } from "./hold-details";
import { HoldHeadline } from "./hold-headline";
import { StageBadge } from "./hold-status";
import { HoldControls, HoldOutlook } from "./hold-ways";
import { LiveDrain } from "./live-drain";
import { OverdueChoices } from "./overdue-choices";

export function HoldView({ holdId }: { holdId: string }) {
  return (
    <Page>
      <Loaded query={useQuery(holdProgressQuery(holdId))}>{(progress) => <HoldSections progress={progress} />}</Loaded>
    </Page>
  );
}

function HoldSections({ progress }: { progress: HoldProgress }) {
  const { hold, lanes } = progress;
  return (
    <>
      <PageHeader
        parent={{ href: "/holds", label: "Holds" }}
        title={describeScope(hold.scope)}
        status={<StageBadge hold={hold} />}
        description={
          <>
            Placed by {describePlacer(hold)} <Ago at={hold.createdAt} />, at <Time at={hold.createdAt} style="time" />
          </>
        }
        actions={
          <>
            <ButtonLink href={`/holds/${hold.id}/review`}>Review</ButtonLink>
            <HoldControls hold={hold} />
          </>
        }
      />
      <HoldOutlook hold={hold} />
      <div className="grid gap-4 xl:grid-cols-[minmax(0,1fr)_20rem]">
        <HoldHeadline progress={progress} />
        <OverdueChoices progress={progress} className="col-span-full xl:order-1" />
        <HoldDetails hold={hold} />
      </div>
      {lanes.length + hold.counts.total > 0 && <LiveDrain progress={progress} />}
    </>
  );
}
