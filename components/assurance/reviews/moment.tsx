"use client";

import { useEffect, useState } from "react";
import { useTimeFormat } from "@/components/shared/ui/time";
import { useUrlParams } from "@/lib/client/shared/use-url-params";
import { formatDuration } from "@/lib/domain/shared/format";

export const SCRUBBER_ID = "scrubber";

/** Browsers limit how often the address may change. */
const SETTLE_MS = 250;

export interface Moments {
  placedAt: number;
  /** The moment that the scrubber is at, or null when it is at the end. */
  chosen: number | null;
  choose(moment: number | null): void;
}

function showScrubber(): void {
  const scrubber = document.getElementById(SCRUBBER_ID);
  scrubber?.focus({ preventScroll: true });
  scrubber?.scrollIntoView({ block: "center" });
}

/** The playback's moment, which the address keeps as `?at=`, in milliseconds since the hold was placed. */
export function useMoments(createdAt: string): Moments {
  const placedAt = Date.parse(createdAt);
  const [params, setParams] = useUrlParams();
  const [chosen, choose] = useState(() => {
    const given = params.get("at") ?? "";
    return /^-?\d{1,12}$/.test(given) ? placedAt + Number(given) : null;
  });
  // An address that names a moment was shared to show the playback, which is below the fold.
  const [wasShared] = useState(chosen !== null);
  useEffect(() => {
    if (wasShared) showScrubber();
  }, [wasShared]);
  useEffect(() => {
    const at = chosen === null ? null : String(Math.round(chosen - placedAt));
    const timer = setTimeout(() => setParams({ at }), SETTLE_MS);
    return () => clearTimeout(timer);
  }, [chosen, placedAt, setParams]);
  return { placedAt, chosen, choose };
}

export function sincePlaced(moment: number, placedAt: number): string {
  const distance = formatDuration(Math.abs(moment - placedAt));
  return moment < placedAt ? `${distance} before this hold` : `+${distance}`;
}

/** Takes the playback to a moment. The playback begins at the request, so an earlier moment is only named. */
export function MomentLink({ at, moments }: { at: string; moments: Moments }) {
  const format = useTimeFormat();
  const [, setParams] = useUrlParams();
  const text = sincePlaced(Date.parse(at), moments.placedAt);
  if (Date.parse(at) < moments.placedAt)
    return (
      <span title={format(at, "full")} className="text-ink-soft">
        {text}
      </span>
    );
  return (
    <button
      type="button"
      aria-label={`Show the hold at ${text}`}
      title={format(at, "full")}
      className="min-h-6 shrink-0 whitespace-nowrap text-ink-soft underline decoration-line-strong underline-offset-2 hover:text-ink print:no-underline"
      onClick={() => {
        // The moment may lie outside the part of the hold that is zoomed in on.
        setParams({ zoom: null });
        moments.choose(Date.parse(at));
        showScrubber();
      }}
    >
      {text}
    </button>
  );
}
