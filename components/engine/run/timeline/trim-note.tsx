import { Scissors } from "lucide-react";
import { TextLink } from "@/components/shared/ui/link";
import { Time } from "@/components/shared/ui/time";
import type { Trimmed } from "@/lib/contract/engine/run-parts";
import { trimmedSteps } from "@/lib/domain/engine/timeline/trim-words";

export function TrimNote({ trimmed }: { trimmed: Trimmed }) {
  return (
    <p className="flex gap-2 border-b px-4 py-2 text-ink-soft text-xs">
      <Scissors aria-hidden className="mt-px size-3.5 shrink-0" />
      <span>
        <span className="font-medium text-ink">
          Trimmed before <Time at={trimmed.before} />.
        </span>{" "}
        The checkpoints, calls, effects, messages, pauses and finished children of {trimmedSteps(trimmed)} are gone,
        except those that may still be needed. <TextLink href="/storage">Storage</TextLink> says how much is kept.
      </span>
    </p>
  );
}
