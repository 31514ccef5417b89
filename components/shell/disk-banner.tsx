import { clsx } from "clsx";
import { HardDrive } from "lucide-react";
import { type DiskTrouble, describeDisk } from "@/lib/domain/shared/disk";

export function DiskBanner({ disk }: { disk: DiskTrouble | null }) {
  if (!disk) return null;
  const tone = disk.state === "full" ? "bg-bad-soft text-bad" : "bg-warn-soft text-warn";
  return (
    <p className={clsx("flex gap-2 border-t px-4 py-2 font-medium md:px-6", tone)}>
      <HardDrive aria-hidden className="mt-0.5 size-4 shrink-0" />
      {describeDisk(disk)}
    </p>
  );
}
