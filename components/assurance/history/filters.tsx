"use client";

import { useQuery } from "@tanstack/react-query";
import { Button } from "@/components/shared/ui/button";
import { Choice } from "@/components/shared/ui/field";
import { FilterDay, type FilterOption, FilterSelect } from "@/components/shared/ui/filter-fields";
import { SearchBox } from "@/components/shared/ui/search-box";
import { type HistoryFilters, historyChoicesQuery, historyFilterNames } from "@/lib/client/assurance/queries";
import { useUrlParams } from "@/lib/client/shared/use-url-params";
import { findingKinds } from "@/lib/domain/assurance/reviews/findings";
import { outcomeWords } from "@/lib/domain/assurance/reviews/words";

type Change = (filters: HistoryFilters) => void;

const sources = { operator: "Dashboard", api: "API", alert: "Alert", rule: "Rule", drill: "Drill" };
const findings = Object.entries(findingKinds).map(([code, { title }]): FilterOption => [code, title]);
const named = (names: string[] = []) => names.map((name): FilterOption => [name, name]);

export function Filters({ filters }: { filters: HistoryFilters }) {
  const [, setParams] = useUrlParams();
  const { data: choices } = useQuery(historyChoicesQuery);
  const change: Change = (changed) => setParams({ ...changed, cursor: null });
  const select = (name: keyof HistoryFilters, label: string, options: FilterOption[]) => (
    <FilterSelect
      label={label}
      any={`Any ${label.toLowerCase()}`}
      value={filters[name]}
      options={options}
      onChange={(value) => change({ [name]: value })}
    />
  );
  return (
    <div className="flex flex-col gap-2">
      <div className="flex flex-wrap gap-2">
        <SearchBox
          label="Search the history"
          placeholder="Search reasons, summaries and ids"
          value={filters.q ?? ""}
          className="grow-3 basis-56"
          onSearch={(q) => change({ q })}
        />
        {select("agent", "Agent", named(choices?.agents))}
        {select("by", "Person", named(choices?.people))}
        {select("source", "Source", Object.entries(sources))}
        {select("outcome", "Outcome", Object.entries(outcomeWords))}
        {select("finding", "Finding", findings)}
      </div>
      <div className="flex flex-wrap items-center gap-x-4 gap-y-2">
        <FilterDay label="From" at={filters.from} shiftDays={0} onChange={(from) => change({ from })} />
        <FilterDay label="To" at={filters.to} shiftDays={1} onChange={(to) => change({ to })} />
        <Choice
          className="pt-0.5"
          checked={filters.drills === "hide"}
          onChange={({ target }) => change({ drills: target.checked ? "hide" : undefined })}
        >
          Hide drills
        </Choice>
        {Object.keys(filters).length > 0 && (
          <Button
            variant="ghost"
            onClick={() => change(Object.fromEntries(historyFilterNames.map((name) => [name, ""])))}
          >
            Clear the filters
          </Button>
        )}
      </div>
    </div>
  );
}
