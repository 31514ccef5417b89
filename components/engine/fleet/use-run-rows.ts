"use client";

import { useQuery } from "@tanstack/react-query";
import { useCallback, useRef, useState } from "react";
import { type FleetFilters, MOST_SELECTED, RUNS_A_PAGE } from "@/lib/client/engine/fleet-filters";
import { runsQuery } from "@/lib/client/engine/queries";
import { keepingLastAnswer } from "@/lib/client/shared/query";
import { useSteadyOrder } from "@/lib/client/shared/use-steady-order";
import { useUrlParams } from "@/lib/client/shared/use-url-params";
import type { RunSummary } from "@/sdk/src/protocol";

const idPattern = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;
const noRuns = { items: [], nextCursor: null };

/** The rows to draw and the runs selected. A run that has left the list but is still one of those stays live. */
export function useRunRows(filters: FleetFilters) {
  const [params, setParams] = useUrlParams();
  const list = useQuery({ ...runsQuery(filters.list), ...keepingLastAnswer });
  const listed = list.data?.items ?? [];
  const listedIds = listed.map(({ id }) => id);
  const { ids, handlers } = useSteadyOrder(listedIds, JSON.stringify([filters.list, list.isPlaceholderData]));

  // The address follows a moment after a press, which is too late for a checkbox.
  const [selectedIds, setSelectedIds] = useState(() =>
    (params.get("selected") ?? "").split(",").filter((id) => idPattern.test(id)),
  );
  const latestIds = useRef(selectedIds);
  const select = useCallback(
    (next: string[]) => {
      latestIds.current = [...new Set(next)].slice(-MOST_SELECTED);
      setSelectedIds(latestIds.current);
      setParams({ selected: latestIds.current.join(",") });
    },
    [setParams],
  );
  const selectOne = useCallback(
    (runId: string, on: boolean) =>
      select(on ? [...latestIds.current, runId] : latestIds.current.filter((id) => id !== runId)),
    [select],
  );

  const strayIds = [...new Set([...ids, ...selectedIds])].filter((id) => !listedIds.includes(id)).sort();
  const strays = useQuery({
    ...runsQuery({ ids: strayIds.join(","), limit: RUNS_A_PAGE + MOST_SELECTED }),
    // Rows stand in for this answer, so the page is stale if it is late.
    placeholderData: noRuns,
    enabled: strayIds.length > 0,
  });
  // Bridges the moment between a run leaving the list and its own answer.
  const [lastSeen] = useState(() => new Map<string, RunSummary>());
  for (const id of lastSeen.keys()) if (!strayIds.includes(id)) lastSeen.delete(id);
  for (const run of [...(strays.data?.items ?? []), ...listed]) lastSeen.set(run.id, run);
  const runsOf = (wanted: string[]) => wanted.flatMap((id) => lastSeen.get(id) ?? []);

  return {
    list,
    rows: runsOf(ids),
    handlers,
    waiting: listedIds.filter((id) => !ids.includes(id)).length,
    selected: runsOf(selectedIds),
    select,
    selectOne,
  };
}
