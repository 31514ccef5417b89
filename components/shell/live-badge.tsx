"use client";

import { clsx } from "clsx";
import { WifiOff } from "lucide-react";
import { Badge } from "@/components/ui/badge";
import { formatAge } from "@/lib/client/format";
import { useFreshness } from "@/lib/client/live/provider";

const words = { connecting: "Connecting", live: "Live", stale: "Stale" };

export function LiveBadge() {
  const { state, ageSeconds } = useFreshness();
  const age = formatAge(ageSeconds * 1000);
  return (
    <Badge
      tone={state === "stale" ? "warn" : "neutral"}
      title={`The data on this page is ${age} old.`}
      // On a phone it gives way, so that Pause all is never pushed off the screen.
      className="h-6 min-w-0 shrink! px-2 *:shrink-0"
    >
      {state === "stale" ? (
        <WifiOff aria-hidden />
      ) : (
        <span className={clsx("mr-0.5 size-1.5 rounded-full", state === "live" ? "bg-good-solid" : "bg-ink-faint")} />
      )}
      <span role="status" aria-label="Connection">
        {words[state]}
      </span>
      {state !== "connecting" && (
        <span className="shrink! truncate font-normal">
          · {age}
          <span className="max-sm:hidden"> old</span>
        </span>
      )}
    </Badge>
  );
}
