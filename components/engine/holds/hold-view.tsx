"use client";

import { useQuery } from "@tanstack/react-query";
import { TripNotice } from "@/components/engine/controls/trip-notice";
import { ScopeName } from "@/components/engine/status/scope-name";
import { ButtonLink } from "@/components/shared/ui/link";
import { Page, PageHeader } from "@/components/shared/ui/page";
import { Section } from "@/components/shared/ui/section";
import { Loaded } from "@/components/shared/ui/states";
import { Ago, Time } from "@/components/shared/ui/time";
import { holdProgressQuery } from "@/lib/client/engine/queries";
import type { HoldProgress } from "@/lib/contract/engine/dashboard";
import { describePlacer } from "@/lib/domain/engine/views/hold-words";
import { HoldDetails } from "./hold-details";
import { HoldHeadline } from "./hold-headline";
import { HoldParts } from "./hold-parts";
import { HoldProgressWords, LockedBadge, StageBadge } from "./hold-status";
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
  const { hold: part, whole, lanes } = progress;
  // Commands act on all the parts of a hold on all projects, whereas the figures and the picture are of this one.
  const hold = whole ?? part;
  return (
    <>
      <PageHeader
        parent={{ href: "/holds", label: "Holds" }}
        title={<ScopeName scope={hold.scope} />}
        status={
          <>
            <StageBadge hold={hold} />
            <LockedBadge hold={hold} />
          </>
        }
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
      <TripNotice hold={hold} />
      <HoldOutlook hold={hold} />
      {whole && (
        <Section
          flush
          title={
            <span className="font-semibold text-2xl tracking-tight md:text-3xl">
              <HoldProgressWords hold={whole} />
            </span>
          }
        >
          <HoldParts hold={whole} />
        </Section>
      )}
      <div className="grid gap-4 xl:grid-cols-[minmax(0,1fr)_20rem]">
        <HoldHeadline progress={progress} />
        <OverdueChoices progress={progress} className="col-span-full xl:order-1" />
        <HoldDetails hold={hold} />
      </div>
      {lanes.length + part.counts.total > 0 && <LiveDrain progress={progress} />}
    </>
  );
}
