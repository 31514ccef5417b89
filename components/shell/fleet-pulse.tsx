"use client";

import { useQuery } from "@tanstack/react-query";
import { CountsLine } from "@/components/engine/status/status-counts";
import { overviewQuery } from "@/lib/client/engine/queries";

export function FleetPulse() {
  const { data } = useQuery(overviewQuery);
  return data ? <CountsLine counts={data.counts} inDoubt={data.pausedInDoubt} className="max-md:hidden" /> : null;
}
