"use client";

import { useQuery } from "@tanstack/react-query";
import { CirclePause } from "lucide-react";
import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { HoldEffectButton } from "@/components/engine/controls/hold-effect-button";
import { ScopeName } from "@/components/engine/status/scope-name";
import { Link } from "@/components/shared/ui/link";
import { Page, PageHeader } from "@/components/shared/ui/page";
import { Pager } from "@/components/shared/ui/pager";
import { Section } from "@/components/shared/ui/section";
import { EmptyState, Loaded } from "@/components/shared/ui/states";
import { RowHead, Table, Td, Th, Tr } from "@/components/shared/ui/table";
import { Duration, Elapsed, Time } from "@/components/shared/ui/time";
import { holdListsOf, holdsQuery } from "@/lib/client/engine/queries";
import { useInProject } from "@/lib/client/shared/viewer";
import { describePlacer } from "@/lib/domain/engine/views/hold-words";
import { formatCount } from "@/lib/domain/shared/format";
import type { Hold } from "@/sdk/src/protocol";
import { HoldProgressWords, LockedBadge, StageBadge } from "./hold-status";

export function HoldList() {
  const inProject = useInProject();
  return (
    <Page>
      <PageHeader
        title="Holds"
        description="Pause places a hold. A run continues only when no hold covers it."
        actions={<HoldEffectButton />}
      />
      <Holds list="standing" title="Standing" empty="Nothing is held">
        Pause a run, an agent or a label from the fleet, or everything{inProject} with Pause all.
      </Holds>
      <Holds list="released" title="Released" empty="No hold has been released yet">
        A hold moves here when you resume it.
      </Holds>
    </Page>
  );
}

function Holds(props: { list: "standing" | "released"; title: string; empty: string; children: ReactNode }) {
  const query = useQuery(holdsQuery(holdListsOf(useSearchParams())[props.list]));
  return (
    <Section flush title={props.title}>
      <Loaded query={query}>
        {({ items }) =>
          items.length === 0 ? (
            <EmptyState icon={<CirclePause />} title={props.empty}>
              {props.children}
            </EmptyState>
          ) : (
            <Table label={`${props.title} holds`} className="table-fixed">
              <thead>
                <tr>
                  <Th>Hold</Th>
                  <Th className="w-32 max-sm:hidden">State</Th>
                  <Th className="w-36">Runs</Th>
                  <Th className="w-44 max-md:hidden">Placed</Th>
                  <Th className="w-28 text-right max-xl:hidden">Time to stop</Th>
                  <Th className="w-28 text-right max-md:hidden">Held for</Th>
                </tr>
              </thead>
              <tbody>
                {items.map((hold) => (
                  <HoldRow key={hold.id} hold={hold} />
                ))}
              </tbody>
            </Table>
          )
        }
      </Loaded>
      <Pager param={props.list} nextCursor={query.data?.nextCursor ?? null} />
    </Section>
  );
}

function HoldRow({ hold }: { hold: Hold }) {
  const between = (from: string, to: string) => <Duration ms={Date.parse(to) - Date.parse(from)} />;
  return (
    <Tr>
      <RowHead>
        <Link href={`/holds/${hold.id}`} className="block truncate font-medium underline-offset-2 hover:underline">
          <ScopeName scope={hold.scope} />
        </Link>
        <p className="truncate text-ink-faint text-xs">
          <LockedBadge hold={hold} /> {describePlacer(hold)} · {hold.reason ?? "no reason given"}
        </p>
      </RowHead>
      <Td className="max-sm:hidden">
        <StageBadge hold={hold} />
      </Td>
      <Td className="wrap-anywhere">
        <HoldProgressWords hold={hold} />
      </Td>
      <Td className="text-ink-soft max-md:hidden">
        <Time at={hold.createdAt} />
      </Td>
      <Td className="text-right max-xl:hidden">
        {hold.calledOff > 0 ? "called off" : hold.stoppedAt ? between(hold.requestedAt, hold.stoppedAt) : "not yet"}
        {hold.overBudget > 0 && <p className="text-bad text-xs">{formatCount(hold.overBudget)} over budget</p>}
      </Td>
      <Td className="text-right max-md:hidden">
        {hold.releasedAt ? between(hold.createdAt, hold.releasedAt) : <Elapsed since={hold.createdAt} />}
      </Td>
    </Tr>
  );
}
