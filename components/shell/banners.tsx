"use client";

import { useQuery } from "@tanstack/react-query";
import { clsx } from "clsx";
import { WifiOff } from "lucide-react";
import { usePathname } from "next/navigation";
import { HoldMeter, StageBadge, useStageTone } from "@/components/holds/hold-status";
import { Link, TextLink } from "@/components/ui/link";
import { Elapsed } from "@/components/ui/time";
import { toneSoft } from "@/components/ui/tone";
import { plural } from "@/lib/client/format";
import { describePlacer, describeProgress, describeScope } from "@/lib/client/hold-words";
import { useHydrated, useIsStale } from "@/lib/client/live/provider";
import { overviewQuery } from "@/lib/client/queries";
import type { Hold } from "@/sdk/src/protocol";
import { RestoreBanner } from "./restore-banner";

/** At the foot of the window, where a banner can come and go without moving a row from under the pointer. */
export function Banners() {
  const { data } = useQuery(overviewQuery);
  const isStale = useIsStale();
  const hydrated = useHydrated();
  const path = usePathname();
  const holds = data?.holds.filter(({ id }) => path !== `/holds/${id}`) ?? [];
  const standing = data?.standingHolds ?? 0;
  const areAllShown = standing <= (data?.holds.length ?? 0);
  return (
    <aside aria-label="Standing holds" className="sticky bottom-0 z-20 print:hidden">
      {!hydrated && (
        <Warning className="animate-after-5s">
          Scripts have not loaded, so runs may no longer be as shown. Reload to see them now. Pause works.
        </Warning>
      )}
      {isStale && (
        <Warning className="animate-after-1s">
          Live updates have stopped, so runs may not be as shown. Reconnecting. You can still try Pause.
        </Warning>
      )}
      <RestoreBanner runs={data?.restoredRuns ?? 0} />
      {holds.map((hold, index) => (
        <HoldBanner key={hold.id} hold={hold} className={clsx(index > 0 && "max-sm:hidden")} />
      ))}
      {(holds.length > 1 || !areAllShown) && (
        <p className={clsx("border-t bg-surface px-4 py-1.5 text-xs md:px-6", areAllShown && "sm:hidden")}>
          <TextLink href="/holds">See all {plural(standing, "standing hold")}</TextLink>
        </p>
      )}
    </aside>
  );
}

function Warning({ className, children }: { className: string; children: string }) {
  const style = "flex gap-2 overflow-hidden border-t bg-warn-soft px-4 py-2 font-medium text-warn md:px-6";
  return (
    <p role="alert" className={clsx(style, className)}>
      <WifiOff aria-hidden className="mt-0.5 size-4 shrink-0" />
      {children}
    </p>
  );
}

function HoldBanner({ hold, className }: { hold: Hold; className: string }) {
  const isStale = useIsStale();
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
      <span className="min-w-0 truncate font-medium underline-offset-2 group-hover:underline max-sm:flex-1 sm:max-w-[30%] sm:shrink-0">
        {describeScope(hold.scope)}
      </span>
      <span className="min-w-0 truncate text-ink-soft max-sm:order-last max-sm:w-full sm:flex-1">
        {describePlacer(hold)} · for <Elapsed since={hold.createdAt} /> · {hold.reason ?? "no reason given"}
      </span>
      <HoldMeter hold={hold} className="w-20 max-md:hidden" />
      <span className="whitespace-nowrap font-medium">{describeProgress(hold, isStale)}</span>
    </Link>
  );
}
