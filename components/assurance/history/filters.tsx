"use client";

import { useQuery } from "@tanstack/react-query";
import { Button } from "@/components/shared/ui/button";
import { Choice, Input, Select } from "@/components/shared/ui/field";
import { SearchBox } from "@/components/shared/ui/search-box";
import { useSyncedInput } from "@/components/shared/ui/use-synced-input";
import { type HistoryFilters, historyChoicesQuery, historyFilterNames } from "@/lib/client/assurance/queries";
import { useHydrated } from "@/lib/client/shared/live/provider";
import { useUrlParams } from "@/lib/client/shared/use-url-params";
import { findingKinds } from "@/lib/domain/assurance/reviews/findings";
import { outcomeWords } from "@/lib/domain/assurance/reviews/words";

type Change = (filters: HistoryFilters) => void;

const sources = { operator: "Dashboard", api: "API", alert: "Alert", drill: "Drill" };
const findings = Object.entries(findingKinds).map(([code, { title }]): [string, string] => [code, title]);
const named = (names: string[] = []) => names.map((name): [string, string] => [name, name]);

export function Filters({ filters }: { filters: HistoryFilters }) {
  const [, setParams] = useUrlParams();
  const { data: choices } = useQuery(historyChoicesQuery);
  const change: Change = (changed) => setParams({ ...changed, cursor: null });
  const select = (name: keyof HistoryFilters, label: string, options: [value: string, words: string][]) => {
    const value = filters[name] ?? "";
    const unlisted = value && !options.some(([known]) => known === value) ? named([value]) : [];
    return (
      <Select
        aria-label={label}
        value={value}
        className="grow basis-32 sm:max-w-40"
        onChange={({ target }) => change({ [name]: target.value })}
      >
        <option value="">Any {label.toLowerCase()}</option>
        {[...options, ...unlisted].map(([option, words]) => (
          <option key={option} value={option}>
            {words}
          </option>
        ))}
      </Select>
    );
  };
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
        <Day label="From" at={filters.from} shiftDays={0} onChange={(from) => change({ from })} />
        <Day label="To" at={filters.to} shiftDays={1} onChange={(to) => change({ to })} />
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

interface DayProps {
  label: string;
  at: string | undefined;
  /** The filter is midnight this many days after the day shown, in the viewer's zone. */
  shiftDays: number;
  onChange(at: string): void;
}

function Day({ label, at, shiftDays, onChange }: DayProps) {
  const date = new Date(at ?? "");
  date.setDate(date.getDate() - shiftDays);
  const day = useHydrated() && !Number.isNaN(date.getTime()) ? date.toLocaleDateString("sv") : "";
  function choose(input: HTMLInputElement) {
    const midnight = new Date(`${input.value}T00:00`);
    midnight.setDate(midnight.getDate() + shiftDays);
    // A year that is half typed is out of range.
    if (input.validity.valid) onChange(input.value && midnight.toISOString());
  }
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: Input is the control
    <label className="flex items-center gap-2 text-ink-soft">
      {label}
      <Input
        ref={useSyncedInput(day)}
        type="date"
        min="2000-01-01"
        max="2999-12-31"
        onChange={({ target }) => choose(target)}
      />
    </label>
  );
}
