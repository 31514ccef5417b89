"use client";

import { useQuery } from "@tanstack/react-query";
import { clsx } from "clsx";
import { WifiOff } from "lucide-react";
import { overviewQuery } from "@/lib/client/engine/queries";
import { useHydrated, useIsStale } from "@/lib/client/shared/live/provider";
import { DiskBanner } from "./disk-banner";
import { HoldBanners } from "./hold-banners";
import { RestoreBanner } from "./restore-banner";

/** At the foot of the window, where a banner can come and go without moving a row from under the pointer. */
export function Banners() {
  const { data } = useQuery(overviewQuery);
  const isStale = useIsStale();
  const hydrated = useHydrated();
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
      <DiskBanner disk={data?.disk ?? null} />
      <RestoreBanner runs={data?.restoredRuns ?? 0} />
      <HoldBanners widest={data?.holds ?? []} standing={data?.standingHolds ?? 0} />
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
