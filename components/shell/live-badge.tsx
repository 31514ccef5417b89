"use client";

import { clsx } from "clsx";
import { WifiOff } from "lucide-react";
import { Badge } from "@/components/shared/ui/badge";
import { useFreshness } from "@/lib/client/shared/live/provider";
import { formatAge } from "@/lib/domain/shared/format";

const words = { connecting: "Connecting", live: "Live", delayed: "Delayed", stale: "Stale" };
const dots = { connecting: "bg-ink-faint", live: "bg-good-solid", delayed: "bg-warn-solid max-sm:hidden" };

export function LiveBadge() {
  const { state, ageSeconds } = useFreshness();
  const age = ageSeconds === null ? null : formatAge(ageSeconds * 1000);
  return (
    <Badge
      tone={state === "stale" || state === "delayed" ? "warn" : "neutral"}
      title={age ? `The data on this page is ${age} old.` : undefined}
      // On a phone its word gives way, so that neither the age nor Pause all is ever pushed off the screen.
      className="ml-auto h-6 min-w-0 shrink! px-2 *:shrink-0"
    >
      {state === "stale" ? (
        <WifiOff aria-hidden className="max-sm:hidden" />
      ) : (
        <span className={clsx("mr-0.5 size-1.5 rounded-full", dots[state])} />
      )}
      {/* Not read out as it changes, which it does on every visit. A stale page has an alert. */}
      <span role="status" aria-live="off" aria-label="Connection" className="shrink! truncate">
        {words[state]}
      </span>
      {age && (
        <span className="font-normal">
          · {age}
          <span className="max-sm:sr-only"> old</span>
        </span>
      )}
    </Badge>
  );
}
