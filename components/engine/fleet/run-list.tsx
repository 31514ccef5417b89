"use client";

import { Inbox } from "lucide-react";
import { RunControls } from "@/components/engine/controls/run-controls";
import { Button } from "@/components/shared/ui/button";
import { Checkbox } from "@/components/shared/ui/field";
import { Pager } from "@/components/shared/ui/pager";
import { EmptyState, Loaded } from "@/components/shared/ui/states";
import { Table, Th } from "@/components/shared/ui/table";
import type { FleetFilters } from "@/lib/client/engine/fleet-filters";
import { useUrlParams } from "@/lib/client/shared/use-url-params";
import type { RunSort } from "@/lib/contract/engine/codes";
import type { FleetSummary } from "@/lib/contract/engine/dashboard";
import { MINUTES_OF_RATE } from "@/lib/domain/engine/usage/tally";
import { RATE_HEADING } from "@/lib/domain/engine/usage/words";
import { plural } from "@/lib/domain/shared/format";
import type { Page, RunSummary } from "@/sdk/src/protocol";
import { FilterBar } from "./filter-bar";
import { RunRow } from "./run-row";
import { useRunRows } from "./use-run-rows";

const orderWords: Record<RunSort, string> = {
  newest: "newest first",
  spend: "highest spend first",
  rate: `highest spend in the last ${MINUTES_OF_RATE} minutes first`,
};

export function RunList({ filters, agents }: { filters: FleetFilters; agents: FleetSummary["agents"] }) {
  const { list, rows, handlers, waiting, selected, select, selectOne } = useRunRows(filters);
  const selectedIds = selected.map(({ id }) => id);
  const areAllSelected = rows.every(({ id }) => selectedIds.includes(id));
  return (
    <>
      <div className="flex flex-wrap items-center justify-between gap-2 border-b px-4 py-2">
        {selected.length === 0 ? (
          <FilterBar filters={filters} agents={agents} />
        ) : (
          <section aria-label="Selection" className="flex flex-1 flex-wrap items-center justify-between gap-2">
            <p className="flex items-center gap-2 font-medium">
              {plural(selected.length, "run")} selected
              <Button variant="ghost" size="sm" onClick={() => select([])}>
                Clear
              </Button>
            </p>
            <RunControls runs={selected} />
          </section>
        )}
      </div>
      <p role="status" className="sr-only">
        {filters.list.q && !list.isPlaceholderData && list.data && describeMatches(list.data)}
      </p>
      <Loaded query={list}>
        {() =>
          rows.length === 0 ? (
            <NoRuns filters={filters} />
          ) : (
            <Table label="Runs" className="table-fixed" {...handlers}>
              <thead>
                <tr>
                  <Th className="w-10">
                    <Checkbox
                      aria-label="Select every run on this page"
                      className="block"
                      checked={areAllSelected}
                      onChange={() => select(areAllSelected ? [] : rows.map(({ id }) => id))}
                    />
                  </Th>
                  <Th className="md:w-[21%]">Run</Th>
                  <Th className="w-42 max-sm:hidden">State</Th>
                  <Th className="w-[17%] xl:w-[15%] max-md:hidden">Progress</Th>
                  <Th className="max-md:hidden">In flight</Th>
                  <Th
                    className="w-28 text-right max-xl:hidden"
                    aria-sort={filters.sort === "newest" ? undefined : "descending"}
                  >
                    {filters.sort === "rate" ? RATE_HEADING : "Spend"}
                  </Th>
                  <Th className="w-20 text-right max-lg:hidden" title="Working time since anything was saved">
                    At risk
                  </Th>
                  <Th className="w-22 text-right max-2xl:hidden">Age</Th>
                  <Th className="w-28">
                    <span className="sr-only">Actions</span>
                  </Th>
                </tr>
              </thead>
              <tbody>
                {rows.map((run) => (
                  <RunRow
                    key={run.id}
                    run={run}
                    showsRate={filters.sort === "rate"}
                    isSelected={selectedIds.includes(run.id)}
                    onSelect={selectOne}
                  />
                ))}
              </tbody>
            </Table>
          )
        }
      </Loaded>
      <Pager nextCursor={list.data?.nextCursor ?? null} isAscending={filters.sort !== "newest"}>
        {waiting > 0
          ? `${plural(waiting, "more run")} will appear when you leave the table.`
          : rows.length > 0 && `${plural(rows.length, "run")} on this page, ${orderWords[filters.sort]}.`}
      </Pager>
    </>
  );
}

function describeMatches({ items, nextCursor }: Page<RunSummary>): string {
  return `${nextCursor ? "Over " : ""}${plural(items.length, "run")} found`;
}

function NoRuns({ filters }: { filters: FleetFilters }) {
  const [, setParams] = useUrlParams();
  const { agent, kind, anyLabel, q, tool, repeating, holdId, cursor } = filters.list;
  const isFiltered = Boolean(agent || kind || anyLabel.length || q || tool || repeating || holdId || cursor);
  const showAll = () =>
    setParams({
      status: "all",
      agent: null,
      kind: null,
      label: null,
      q: null,
      tool: null,
      repeating: null,
      hold: null,
      cursor: null,
    });
  const title = filters.status === "all" ? "No runs yet" : `No ${filters.status} runs`;
  return (
    <EmptyState
      icon={<Inbox />}
      title={isFiltered ? "No runs match" : title}
      action={(isFiltered || filters.status !== "all") && <Button onClick={showAll}>Show all runs</Button>}
    >
      {isFiltered
        ? "Try fewer filters."
        : "Start one with Start a run, or from your code with client.start(). An attached agent starts its own."}
    </EmptyState>
  );
}
