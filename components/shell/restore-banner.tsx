import { ArchiveRestore } from "lucide-react";
import { AcceptRestoreButton } from "@/components/engine/controls/accept-restore-button";
import { TextLink } from "@/components/shared/ui/link";
import { plural } from "@/lib/domain/shared/format";

export function RestoreBanner({ runs }: { runs: number }) {
  if (runs === 0) return null;
  return (
    <div className="flex items-center gap-3 border-t bg-bad-soft px-4 py-2 md:px-6">
      <ArchiveRestore aria-hidden className="size-4 shrink-0 text-bad max-sm:hidden" />
      <p className="min-w-0 flex-1">
        <span className="font-medium">Restored from a backup.</span>{" "}
        <TextLink href="/?status=blocked">{plural(runs, "run is", "runs are")} blocked</TextLink> until an operator
        accepts that effects since then may repeat.
      </p>
      <AcceptRestoreButton />
    </div>
  );
}
