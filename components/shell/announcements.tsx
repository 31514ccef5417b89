"use client";

import { useQuery } from "@tanstack/react-query";
import { overviewQuery } from "@/lib/client/engine/queries";
import { useIsStale } from "@/lib/client/shared/live/provider";
import { plural } from "@/lib/domain/shared/format";

/** Tells a screen reader what the eye catches at the page's edges: a banner that comes or goes, and the bell. */
export function Announcements() {
  const { data } = useQuery(overviewQuery);
  const isStale = useIsStale();
  return (
    <div aria-live="polite" className="sr-only">
      {/* Their return is the sign that a stale page is live again. */}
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
