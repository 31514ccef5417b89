"use client";

import { useQuery } from "@tanstack/react-query";
import { clsx } from "clsx";
import { ArchiveRestore, HardDrive, WifiOff } from "lucide-react";
import { AcceptRestoreButton } from "@/components/engine/controls/accept-restore-button";
import { TextLink } from "@/components/shared/ui/link";
import { overviewQuery } from "@/lib/client/engine/queries";
import { useHydrated, useIsStale } from "@/lib/client/shared/live/provider";
import type { DiskTrouble } from "@/lib/contract/shared/answers";
import { describeDisk } from "@/lib/domain/shared/disk";
import { plural } from "@/lib/domain/shared/format";
import { HoldBanners } from "./hold-banners";

/** At the foot of the window, where a banner can come and go without moving a row from under the pointer. */
export function Banners() {
  const { data } = useQuery(overviewQuery);
  const isStale = useIsStale();
  const hydrated = useHydrated();
  return (
    <aside aria-label="Standing holds" className="sticky bottom-0 z-20 print:hidden">
      {!hydrated && (
        <Warning className="animate-after-5s">
          Scripts have not loaded, so runs may no longer be as shown. Reload to see them now. Pause and Kill work.
        </Warning>
      )}
      {isStale && (
        <Warning className="animate-after-1s">
          Live updates have stopped, so runs may not be as shown. Reconnecting. You can still try Pause.
        </Warning>
      )}
      <DiskBanner disk={data?.disk ?? null} />
      <RestoreBanner runs={data?.restoredRuns ?? 0} />
      <HoldBanners foremost={data?.holds ?? []} standing={data?.standingHolds ?? 0} />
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

function DiskBanner({ disk }: { disk: DiskTrouble | null }) {
  if (!disk) return null;
  const tone = disk.state === "full" ? "bg-bad-soft text-bad" : "bg-warn-soft text-warn";
  return (
    <p className={clsx("flex gap-2 border-t px-4 py-2 font-medium md:px-6", tone)}>
      <HardDrive aria-hidden className="mt-0.5 size-4 shrink-0" />
      {describeDisk(disk)}
    </p>
  );
}

function RestoreBanner({ runs }: { runs: number }) {
  if (runs === 0) return null;
  return (
    <div className="flex items-center gap-3 border-t bg-bad-soft px-4 py-2 md:px-6">
      <ArchiveRestore aria-hidden className="size-4 shrink-0 text-bad max-sm:hidden" />
      <p className="min-w-0 flex-1">
        <span className="font-medium">Restored from a backup.</span>{" "}
        <TextLink href="/?status=blocked">{plural(runs, "run is", "runs are")} blocked</TextLink> until an operator
        accepts that effects made after the backup may be repeated.
      </p>
      <AcceptRestoreButton />
    </div>
  );
}
