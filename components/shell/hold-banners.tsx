"use client";

import { useQuery } from "@tanstack/react-query";
import { clsx } from "clsx";
import { ChevronDown, ChevronUp } from "lucide-react";
import { useState } from "react";
import {
  HoldMeter,
  HoldProgressWords,
  LockedBadge,
  StageBadge,
  useStageTone,
} from "@/components/engine/holds/hold-status";
import { ScopeName } from "@/components/engine/status/scope-name";
import { Link, TextLink } from "@/components/shared/ui/link";
import { Loaded } from "@/components/shared/ui/states";
import { Ago, Elapsed } from "@/components/shared/ui/time";
import { toneSoft } from "@/components/shared/ui/tone";
import { holdsQuery, overviewQuery } from "@/lib/client/engine/queries";
import { useHydrated } from "@/lib/client/shared/live/provider";
import { usePathname } from "@/lib/client/shared/navigation";
import { agentsHeld, BANNERS_UNFOLDED } from "@/lib/domain/engine/views/dashboard";
import { describePlacer } from "@/lib/domain/engine/views/hold-words";
import { plural } from "@/lib/domain/shared/format";
import type { Hold } from "@/sdk/src/protocol";

/**
 * The holds that are overdue or widest always have a banner, though a phone shows only the first. The other standing
 * holds are fetched when the viewer unfolds the list.
 */
export function HoldBanners({ foremost, standing }: { foremost: Hold[]; standing: number }) {
  const path = usePathname();
  const hydrated = useHydrated();
  // The list is unfolded for one path only. It folds on navigation, so that it does not cover the new page.
  const [unfoldedOn, setUnfoldedOn] = useState<string | null>(null);
  if (unfoldedOn !== null && (unfoldedOn !== path || standing < 2)) setUnfoldedOn(null);
  const isUnfolded = unfoldedOn !== null;
  const hasMore = standing > foremost.length;
  const isElsewhere = ({ id }: Hold) => path !== `/holds/${id}`;
  const shown = foremost.filter(isElsewhere);
  const all = plural(standing, "standing hold");
  return (
    <div className="flex flex-col-reverse">
      {(shown.length > 1 || hasMore) && (
        <div className={clsx("flex justify-between border-t bg-surface px-4 text-xs md:px-6", !hasMore && "sm:hidden")}>
          {hydrated && (
            <button
              type="button"
              aria-expanded={isUnfolded}
              className="flex h-8 items-center gap-1 font-medium -outline-offset-2 hover:underline [&_svg]:size-3.5"
              onClick={() => setUnfoldedOn(isUnfolded ? null : path)}
            >
              {isUnfolded ? <ChevronDown aria-hidden /> : <ChevronUp aria-hidden />}
              {all}
            </button>
          )}
          {(!hydrated || (isUnfolded && standing > BANNERS_UNFOLDED)) && (
            <TextLink href="/holds" className="leading-8">
              See all {all}
            </TextLink>
          )}
        </div>
      )}
      <div className="max-h-[50dvh] overflow-y-auto bg-surface">
        {shown.map((hold, index) => (
          <HoldBanner key={hold.id} hold={hold} className={clsx(index > 0 && !isUnfolded && "max-sm:hidden")} />
        ))}
        {isUnfolded && hasMore && (
          <NewestHolds where={(hold) => isElsewhere(hold) && !foremost.some(({ id }) => id === hold.id)} />
        )}
      </div>
    </div>
  );
}

function NewestHolds({ where }: { where(hold: Hold): boolean }) {
  return (
    <Loaded query={useQuery(holdsQuery({ standing: "true", limit: BANNERS_UNFOLDED }))}>
      {({ items }) => items.filter(where).map((hold) => <HoldBanner key={hold.id} hold={hold} />)}
    </Loaded>
  );
}

function HoldBanner({ hold, className }: { hold: Hold; className?: string }) {
  const agents = agentsHeld(hold.scope, useQuery(overviewQuery).data?.agentsOfRuns);
  return (
    <Link
      href={`/holds/${hold.id}`}
      className={clsx(
        "group flex flex-wrap items-center gap-x-3 border-t px-4 py-2 -outline-offset-2 sm:flex-nowrap md:px-6",
        toneSoft[useStageTone(hold)],
        className,
      )}
    >
      <StageBadge hold={hold} className="-ml-1.5" />
      <span className="min-w-0 truncate font-medium underline-offset-2 group-hover:underline max-sm:flex-auto sm:max-w-[30%] sm:shrink-0">
        <ScopeName scope={hold.scope} agents={agents} />
      </span>
      <LockedBadge hold={hold} />
      <span className="min-w-0 truncate text-ink-soft max-sm:order-last max-sm:w-full sm:flex-1">
        {"effect" in hold.scope && "Other work goes on · "}
        {describePlacer(hold)} · for <Elapsed since={hold.createdAt} />
        {hold.endsAt && (
          <>
            {" "}
            · ends <Ago at={hold.endsAt} />
          </>
        )}{" "}
        · {hold.reason ?? "no reason given"}
      </span>
      <HoldMeter hold={hold} className="w-20 max-md:hidden" />
      <span className="wrap-anywhere font-medium sm:shrink-0">
        <HoldProgressWords hold={hold} />
      </span>
    </Link>
  );
}
