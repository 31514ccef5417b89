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

/**
 * Gives the table's rows and the selected runs. A run can stop matching the filters while it is selected, or while the
 * pointer keeps its row in place. Such a run is fetched by its id, so that it stays up to date.
 */
export function useRunRows(filters: FleetFilters) {
  const [params, setParams] = useUrlParams();
  const list = useQuery({ ...runsQuery(filters.list), ...keepingLastAnswer });
  const listed = list.data?.items ?? [];
  const listedIds = listed.map(({ id }) => id);
  const { ids, handlers } = useSteadyOrder(listedIds, JSON.stringify([filters.list, list.isPlaceholderData]));

  // The selection is kept in state as well as in the address, which updates too late for a checkbox to follow it.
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

  const unlistedIds = [...new Set([...ids, ...selectedIds])].filter((id) => !listedIds.includes(id)).sort();
  const unlisted = useQuery({
    ...runsQuery({ ids: unlistedIds.join(","), limit: RUNS_A_PAGE + MOST_SELECTED }),
    // A placeholder makes this query count as shown on screen, so the page is marked stale if its answer is late.
    placeholderData: noRuns,
    enabled: unlistedIds.length > 0,
  });
  // Keeps a run's last known state from when it leaves the list until the fetch by id has answered.
  const [lastSeen] = useState(() => new Map<string, RunSummary>());
  for (const id of lastSeen.keys()) if (!unlistedIds.includes(id)) lastSeen.delete(id);
  for (const run of [...(unlisted.data?.items ?? []), ...listed]) lastSeen.set(run.id, run);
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
