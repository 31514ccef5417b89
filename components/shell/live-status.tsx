"use client";

import { useQuery } from "@tanstack/react-query";
import { clsx } from "clsx";
import { WifiOff } from "lucide-react";
import { CountsLine } from "@/components/engine/status/status-counts";
import { Badge } from "@/components/shared/ui/badge";
import { overviewQuery } from "@/lib/client/engine/queries";
import { useFreshness, useIsStale } from "@/lib/client/shared/live/provider";
import { formatAge, plural } from "@/lib/domain/shared/format";

const words = { connecting: "Connecting", live: "Live", delayed: "Delayed", stale: "Stale" };
const dots = { connecting: "bg-ink-faint", live: "bg-good-solid", delayed: "bg-warn-solid max-sm:hidden" };

export function LiveBadge() {
  const { state, ageSeconds } = useFreshness();
  const age = ageSeconds === null ? null : formatAge(ageSeconds * 1000);
  return (
    <Badge
      tone={state === "stale" || state === "delayed" ? "warn" : "neutral"}
      title={age ? `The data on this page is ${age} old.` : undefined}
      // On a phone the state's name may be cut short, so that neither the age nor Pause all is pushed off the screen.
      className="ml-auto h-6 min-w-0 shrink! px-2 *:shrink-0"
    >
      {state === "stale" ? (
        <WifiOff aria-hidden className="max-sm:hidden" />
      ) : (
        <span className={clsx("mr-0.5 size-1.5 rounded-full", dots[state])} />
      )}
      {/* Not announced, because it changes on every page load. A stale page has its own alert. */}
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

export function FleetCounts() {
  const { data } = useQuery(overviewQuery);
  return data ? (
    <CountsLine
      counts={data.counts}
      inDoubt={data.pausedInDoubt}
      repeating={data.repeatingRuns}
      attached={data.attachedRuns?.paused}
      className="flex-1 max-md:hidden"
    />
  ) : null;
}

/** Tells a screen reader about changes outside the main content: holds' banners, and the attention bell. */
export function Announcements() {
  const { data } = useQuery(overviewQuery);
  const isStale = useIsStale();
  return (
    <div aria-live="polite" className="sr-only">
      {/* These are removed while the page is stale, so that they are read out again once it is live. */}
      {data && !isStale && (
        <>
          <p aria-atomic>
            {data.standingHolds > 0 ? plural(data.standingHolds, "standing hold") : "No standing holds"}
          </p>
          {data.attention.total > 0 && <p>Something needs attention</p>}
        </>
      )}
    </div>
  );
}
