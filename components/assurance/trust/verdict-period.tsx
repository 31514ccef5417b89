"use client";

import { useQuery } from "@tanstack/react-query";
import { Select } from "@/components/shared/ui/field";
import { sliceFiltersOf, verdictSlicesQuery } from "@/lib/client/assurance/queries";
import { keepingLastAnswer } from "@/lib/client/shared/query";
import { useUrlParams } from "@/lib/client/shared/use-url-params";
import { type TrustPeriod, trustPeriods } from "@/lib/contract/assurance/codes";

const periodNames: Record<TrustPeriod, string> = {
  "10m": "Last 10 minutes",
  "1h": "Last hour",
  "24h": "Last 24 hours",
  "7d": "Last 7 days",
  "35d": "Last 35 days",
};

/** The verdicts of all agents, or of one, over the period that the address names. */
export function useVerdictSlices(agent?: string) {
  const [params] = useUrlParams();
  return useQuery({ ...verdictSlicesQuery(sliceFiltersOf(params, agent)), ...keepingLastAnswer });
}

/** `shown` is the period that the server chose, for when the address names none. */
export function PeriodSelect({ shown }: { shown: TrustPeriod | undefined }) {
  const [params, setParams] = useUrlParams();
  return (
    <Select
      aria-label="Period"
      value={sliceFiltersOf(params).period ?? shown}
      onChange={({ target }) => setParams({ period: target.value })}
    >
      {trustPeriods.map((period) => (
        <option key={period} value={period}>
          {periodNames[period]}
        </option>
      ))}
    </Select>
  );
}
