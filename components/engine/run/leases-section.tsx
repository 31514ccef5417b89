"use client";

import { useQuery } from "@tanstack/react-query";
import { Badge } from "@/components/shared/ui/badge";
import { Section } from "@/components/shared/ui/section";
import { Loaded } from "@/components/shared/ui/states";
import { leasesQuery } from "@/lib/client/engine/run/queries";
import { useNow } from "@/lib/client/shared/live/provider";
import type { LeaseView } from "@/lib/contract/engine/run-parts";
import { formatAge } from "@/lib/domain/shared/format";

/** Workers renew well before this share of the lifetime is left, so reaching it means that nobody is renewing. */
const ABOUT_TO_LAPSE = 1 / 3;

export function LeasesSection({ runId }: { runId: string }) {
  return (
    <Section title="Leases" flush>
      <Loaded query={useQuery(leasesQuery(runId))}>
        {({ items }) => (
          <ul className="divide-y">
            {items.map((lease) => (
              <li key={lease.id} className="px-4 py-2.5">
                <p className="flex items-center justify-between gap-2">
                  <span className="truncate font-medium">{lease.name}</span> <LeaseBadge lease={lease} />
                </p>
                <p className="text-ink-faint text-xs">
                  Lasts {formatAge(lease.ttlMs)}.{" "}
                  {lease.onPause === "renew"
                    ? "Renewed during a pause."
                    : "Given back during a pause, and taken again before the next step."}
                </p>
              </li>
            ))}
          </ul>
        )}
      </Loaded>
    </Section>
  );
}

function LeaseBadge({ lease: { status, expiresAt, ttlMs } }: { lease: LeaseView }) {
  const leftMs = Date.parse(expiresAt) - useNow(status === "held" ? 1000 : null);
  if (status === "released") return <Badge>Given back</Badge>;
  if (status === "suspended") return <Badge tone="held">Given back for now</Badge>;
  if (status === "lost") return <Badge tone="bad">Lost</Badge>;
  if (leftMs <= 0) return <Badge tone="bad">Expired {formatAge(-leftMs)} ago</Badge>;
  const isClose = leftMs < ttlMs * ABOUT_TO_LAPSE;
  return (
    <Badge
      tone={isClose ? "warn" : "good"}
    >{`${isClose ? "Not renewed: expires" : "Expires"} in ${formatAge(leftMs)}`}</Badge>
  );
}
